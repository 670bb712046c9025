{# The scoring query: one row for each row of the source, with the columns that it keeps and then the outputs. #}

{% import 'predict/classes.sql' as classes %}
{% import 'predict/ranks.sql' as ranks %}
{% import 'predict/reasons.sql' as reasons %}
{% import 'predict/scores.sql' as scores %}
{% import 'predict/wide_reasons.sql' as wide_reasons %}

{% macro class_at(model, slot) %}
{% set key = d.element(d.texts(model.class_keys), '{} + 1'|sql(slot)) %}
{% set type = d.label_type(model.label) %}
{% if type == d.text %}{{ key }}{% else %}
{% set typed = [] %}
{% for each in model.class_keys %}{% set _ = typed.append(d.class_literal(each, model.label)) %}{% endfor %}
{{ d.element(d.list(typed), '{} + 1'|sql(slot)) }}
{% endif %}
{% endmacro %}

{% macro output(query, column) %}
{% if column.kind == 'prediction' %}{{ class_at(query.card.model, 'sqlnb_best_{}'|sql(column.number)) }}
{% elif column.kind == 'probability' %}sqlnb_share_{{ column.number }} / sqlnb_norm
{% elif column.kind == 'p' %}{{ ranks.probability(query.card, column.number) }}
{% elif column.kind == 'score' %}{{ classes.score(query.card, column.number) }}
{% elif column.kind == 'reasons' %}coalesce(sqlnb_reasons, '')
{% else %}sqlnb_evidence
{% endif %}
{% endmacro %}

{# Ends in sqlnb_ranked. #}
{% macro with_ranks(query) %}
WITH {{ scores.scores(query) }},

{{ ranks.ranks(query) }}
{% endmacro %}

{# `leading` are the columns before the outputs, and `names` what to call the outputs. #}
{% macro select(query, leading, outputs, names) %}
{{ with_ranks(query) }}
{%- if query.stacks_reasons %},

{{ reasons.reasons(query) }}
{%- elif query.writes_out_reasons %},

{{ wide_reasons.explained(query) }}
{%- endif %}


SELECT
    {% for column in leading %}
    {{ column }},
    {% endfor %}
    {% for column in outputs %}
    {{ output(query, column) }} AS {{ names[loop.index0] }}{% if not loop.last %},{% endif %}

    {% endfor %}
FROM {% if query.writes_out_reasons %}sqlnb_explained{% else %}sqlnb_ranked{% endif %}

{% if query.stacks_reasons and query.explain is not none %}
LEFT JOIN sqlnb_reasons USING (sqlnb_row)
{% endif %}
{% if query.evidence %}
LEFT JOIN sqlnb_evidence USING (sqlnb_row)
{% endif %}
{% if query.ordered %}
ORDER BY sqlnb_row
{% endif %}
{% endmacro %}

{% macro renamed(alias, name) %}{{ alias }}{% if alias != name|ident %} AS {{ name|ident }}{% endif %}{% endmacro %}

{# For the literal form of a model: its keys as JSON arrays, grouped by their count. #}
{% macro packed(cells, sorted) %}
SELECT tally, slot, n, {{ d.as_text('to_json({})'|sql(d.ordered_list('value'|sql, 'value'|sql) if sorted else 'array_agg(value)'|sql)) }}
FROM ({{ cells }}) AS sqlnb_cells
GROUP BY tally, slot, n
{% endmacro %}

{% macro numbered(table) %}SELECT {{ d.row_id() }} AS sqlnb_row, * FROM {{ table }}{% endmacro %}

{% macro batch(table, size, start) %}SELECT * FROM {{ table }} LIMIT {{ size }} OFFSET {{ start }}{% endmacro %}

{% macro append(table, select) %}
INSERT INTO {{ table }}
{{ select }}
{% endmacro %}

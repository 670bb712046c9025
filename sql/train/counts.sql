{# How often each value or token occurs with each class: feature, value, class, n, and sqlnb_fold if `rows` has folds.
   Only the combinations that occur have a row. Rows are grouped first, and their keys cleaned afterwards. #}
{% import 'read/terms.sql' as terms %}
{% set fold = ['sqlnb_fold'|sql] if rows.folded else [] %}
{% set groups = (['sqlnb_label'|sql] + fold)|join %}
{% set weight = ['sqlnb_weight'|sql] if rows.weighted else [] %}

{% macro regrouped(feature, value, counted) %}
SELECT {{ (['feature'|sql, 'value'|sql, 'class'|sql] + fold)|join }}, {{ d.as_double('sum(n)'|sql) }} AS n
FROM (
    SELECT {{ feature }} AS feature, {{ value }} AS value, {{ rows.class_key }} AS class, {{ (fold + ['n'|sql])|join }}
    FROM (
        {{ counted|indent(8) }}
    ) AS sqlnb_counted
) AS sqlnb_cleaned
GROUP BY {{ (['feature'|sql, 'value'|sql, 'class'|sql] + fold)|join }}
{# As a WHERE, this would be pushed into the scan, and clean every row. #}
HAVING sum(CASE WHEN value IS NOT NULL AND class IS NOT NULL THEN n END) > 0
{% endmacro %}

{% macro count_one(tally) %}
{% set raws = [] %}
{% set counted %}
SELECT
    {% for part in tally.parts %}
    {% set _ = raws.append('raw_{}'|sql(loop.index)) %}
    {{ terms.raw(model, tally, part) }} AS raw_{{ loop.index }},
    {% endfor %}
    {{ groups }},
    {{ rows.total }} AS n
FROM sqlnb_rows
GROUP BY {{ raws|join }}, {{ groups }}
{% endset %}
{{ regrouped(tally.name|literal, terms.key(model, tally, raws), counted) }}
{% endmacro %}

{% macro feature_of(tally) %}{{ d.element(d.shared(d.texts(model.tallies|map(attribute='name'))), '{} + 1'|sql(tally)) }}{% endmacro %}

{% macro count_strings(tallies) %}
{% set counted %}
SELECT item, cell, {{ groups }}, {{ rows.total }} AS n
FROM (
    {{ terms.stacked('sqlnb_rows'|sql, ['sqlnb_label'|sql] + fold + weight, model.ids_of(tallies), tallies|map(attribute='parts.0'))|indent }}
) AS sqlnb_stacked
GROUP BY item, cell, {{ groups }}
{% endset %}
{{ regrouped(feature_of('item'|sql), terms.key(model, tallies[0], ['cell'|sql]), counted) }}
{% endmacro %}

{# Counts the terms of `relation`, whose rows have a class and weigh `n`, or 1. #}
{% macro count_terms(tallies, relation, n) %}
{% set amount = ([n] if n else []) + (['times'|sql] if tallies[0].form == 'matrix' else []) %}
{% set total = 'sum({})'|sql(amount|join(' * ')) if amount else 'count(*)'|sql %}
{% set keys = ['value'|sql, 'class'|sql] + fold %}
SELECT
    {{ tallies[0].name|literal if tallies|length == 1 else feature_of('tally'|sql) }} AS feature,
    {{ keys|join }},
    {{ d.as_double(total) }} AS n
FROM (
    {{ terms.terms(model, tallies, relation, ['class'|sql] + fold + ([n] if n else []))|indent }}
) AS sqlnb_terms
{% if tallies[0].name in vocabularies %}
{# As a join, the planner would take the terms for the smaller side and hold them all. #}
WHERE coalesce(value IN (SELECT value FROM {{ vocabularies[tallies[0].name].table }}), FALSE)
{% endif %}
GROUP BY {% if tallies|length > 1 %}tally, {% endif %}{{ keys|join }}
HAVING CASE WHEN {{ total }} > 0 THEN value END IS NOT NULL
{% endmacro %}

{# A text's words are those of its space-separated chunks, so only the distinct chunks need the slow regex. #}
{% macro count_by_chunks(tally) %}
{% set cell = terms.cell(tally.parts[0]) %}
{% set chunks %}
(
    SELECT {{ (['class'|sql] + fold)|join }}, {{ cell }}, {{ rows.total }} AS chunk_n
    FROM (
        SELECT {{ (['class'|sql] + fold + weight)|join }}, {{ d.unnest(d.split(cell)) }} AS {{ cell }}
        FROM sqlnb_classed
    ) AS sqlnb_split
    GROUP BY {{ (['class'|sql] + fold)|join }}, {{ cell }}
) AS sqlnb_chunks
{% endset %}
{{ count_terms([tally], chunks, 'chunk_n'|sql) }}
{% endmacro %}

{% set branches = [] %}
{% for tally in separate %}{% set _ = branches.append(count_one(tally)) %}{% endfor %}
{% if strings %}{% set _ = branches.append(count_strings(strings)) %}{% endif %}
{% for tallies in stacks %}
{% set tally = tallies[0] %}
{% set by_chunks = tally.form == 'bag' and tally.ngrams == 1 and not tally.once_a_row and model.inputs[tally.parts[0].input].reading != 'list' %}
{% set _ = branches.append(count_by_chunks(tally) if by_chunks else count_terms(tallies, 'sqlnb_classed'|sql, weight|first if weight else none)) %}
{% endfor %}
WITH sqlnb_rows AS {{ d.afresh }}(
    {{ rows.sql|indent }}
){% if stacks %},

sqlnb_classed AS {{ d.afresh }}(
    SELECT * FROM (SELECT {{ rows.class_key }} AS class, * FROM sqlnb_rows) AS sqlnb_keyed WHERE class IS NOT NULL
){% endif %}


{{ branches|join('\n\nUNION ALL\n\n') }}

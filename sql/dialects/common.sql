{# What most engines write alike. A dialect's own file overrides any macro here. #}

{% set double = 'DOUBLE'|sql %}
{% set text = 'VARCHAR'|sql %}
{% set timestamp = 'TIMESTAMP'|sql %}
{% set double_list = 'DOUBLE[]'|sql %}
{% set text_list = 'VARCHAR[]'|sql %}
{# In transform_slots, the position of `item` from 0. #}
{% set item_slot = '(place - 1)'|sql %}
{# Put after the AS of a CTE: run it once, or afresh for each use. #}
{% set once = 'MATERIALIZED '|sql %}
{% set afresh = 'NOT MATERIALIZED '|sql %}
{# Ends a subquery whose expressions must not be copied into the query around it. #}
{% set fence = ''|sql %}

{# ---- Statements ---- #}

{% macro create_scratch(name, select) %}
CREATE TEMPORARY TABLE {{ name }} AS
{{ select }}
{% endmacro %}

{% macro drop_scratch(name) %}DROP TABLE {{ name }}{% endmacro %}
{% macro create_schema(schema) %}CREATE SCHEMA IF NOT EXISTS {{ path(*schema) }}{% endmacro %}
{% macro drop(kind, name) %}DROP {{ kind|upper|sql }} IF EXISTS {{ name }}{% endmacro %}
{% macro subquery(select) %}({{ select }}) AS sqlnb_subquery{% endmacro %}
{% macro select_all(relation) %}SELECT * FROM {{ relation }}{% endmacro %}

{% macro create_table(name, select) %}
CREATE TABLE {{ name }} AS
{{ select }}
{% endmacro %}

{% macro replace_table(name, select) %}
CREATE OR REPLACE TABLE {{ name }} AS
{{ select }}
{% endmacro %}

{% macro replace_view(name, select) %}
CREATE OR REPLACE VIEW {{ name }} AS
{{ select }}
{% endmacro %}

{% macro add_column(table, column, type) %}ALTER TABLE {{ table }} ADD COLUMN {{ column|ident }} {{ type }}{% endmacro %}

{% macro comment_on_view(view, comment) %}COMMENT ON VIEW {{ view }} IS {{ comment|literal }}{% endmacro %}

{% macro comment_on_column(table, column, comment) %}
COMMENT ON COLUMN {{ table }}.{{ column|ident }} IS {{ comment|literal }}
{% endmacro %}

{# ---- Values ---- #}

{% macro as_text(value) %}CAST({{ value }} AS {{ d.text }}){% endmacro %}
{% macro as_double(value) %}CAST({{ value }} AS {{ d.double }}){% endmacro %}
{# A cast that must compile even if the column, whose type may be unknown, is not numeric. #}
{% macro any_to_double(value, column) %}{{ d.as_double(value) }}{% endmacro %}
{# The shortest digits that read back as the same double: 0.1, 1e-07, 1e+30. #}
{% macro double_text(value) %}{{ d.as_text(value) }}{% endmacro %}
{% macro type_pattern(families) %}{% for family in families %}{{ type_patterns[family]|sql }}{% if not loop.last %}|{% endif %}{% endfor %}{% endmacro %}
{% macro tidy(text) %}{{ d.nfc(d.trim(text)) }}{% endmacro %}
{% macro lower_ascii(text) %}lower({{ text }}){% endmacro %}
{# The texts that are not NULL, with the separator between them. #}
{% macro join_texts(texts, separator) %}concat_ws({{ separator|literal }}, {{ texts|join }}){% endmacro %}
{# A value of unknown type as text that keeps its moment, if it is a time. #}
{% macro moment_text(value) %}{{ d.as_text(value) }}{% endmacro %}
{% macro exp(value) %}exp({{ value }}){% endmacro %}
{% macro count_if(condition) %}count(*) FILTER (WHERE {{ condition }}){% endmacro %}
{% macro sum_if(value, condition) %}sum({{ value }}) FILTER (WHERE {{ condition }}){% endmacro %}
{# A BIGINT that is unique to a row and rises in input order. #}
{% macro row_id() %}row_number() OVER (){% endmacro %}

{# The number of edges that are not above x, by binary search. x is not NULL. #}
{% macro bin(x, edges, first=0) %}
{% if not edges %}{{ first }}{% else %}
{% set middle = edges|length // 2 %}
CASE WHEN {{ x }} < {{ edges[middle]|literal }} THEN {{ bin(x, edges[:middle], first) }} ELSE {{ bin(x, edges[middle + 1:], first + middle + 1) }} END
{%- endif %}
{% endmacro %}

{# ---- Lists. Positions start at 1. ---- #}

{% macro texts(values) %}{{ d.list(values|map('literal')) }}{% endmacro %}
{% macro doubles(values) %}{{ d.list(values|map('literal')) }}{% endmacro %}
{% macro integers(values) %}{{ d.list(values) }}{% endmacro %}
{# A long list of literals that many rows read. #}
{% macro shared(list) %}{{ list }}{% endmacro %}
{% macro element(list, position) %}({{ list }})[{{ position }}]{% endmacro %}
{# Read several lists of doubles at one position: `zipped` once, and then `unzipped` on that for the nth list. #}
{% macro zipped(lists, position) %}{{ position }}{% endmacro %}
{% macro unzipped(zipped, lists, n) %}{{ d.element(d.doubles(lists[n]), zipped) }}{% endmacro %}
{% macro unnest(list) %}unnest({{ list }}){% endmacro %}
{% macro flatten(lists) %}flatten({{ lists }}){% endmacro %}
{% macro concat_lists(lists) %}{{ lists|join(' || ') }}{% endmacro %}
{% macro join_list(list, separator) %}array_to_string({{ list }}, {{ separator|literal }}){% endmacro %}
{% macro ordered_list(value, order) %}array_agg({{ value }} ORDER BY {{ order }}){% endmacro %}

{# ---- Relations ---- #}

{# How a view names a table of its own schema, and any other table. #}
{% macro sibling(schema, name) %}{{ path(schema[1], name) }}{% endmacro %}
{% macro lasting_name(parts) %}{{ path(*parts) }}{% endmacro %}
{# A relation whose rows are about to become many terms each, and then to meet a model's table. #}
{% macro fanning_out(relation) %}{{ relation }}{% endmacro %}
{# A filter that may leave many rows. #}
{% macro leaving_many(condition) %}{{ condition }}{% endmacro %}

{# A SELECT of the given rows. `columns` maps each name to its type. #}
{% macro values(columns, rows) %}{{ d.values_clause(columns, rows) }}{% endmacro %}

{% macro values_clause(columns, rows) %}
SELECT {% for name, type in columns.items() %}CAST({{ name|ident }} AS {{ type }}) AS {{ name|ident }}{% if not loop.last %}, {% endif %}{% endfor %}

FROM (VALUES
{% for row in rows or [[none] * columns|length] %}
    ({% for cell in row %}{{ d.doubles(cell) if cell is list else cell|literal }}{% if not loop.last %}, {% endif %}{% endfor %}){% if not loop.last %},{% endif %}

{% endfor %}
) AS given ({{ columns|map('ident')|join }})
{% if not rows %}WHERE FALSE{% endif %}
{% endmacro %}

{# One row for each row of `relation` and each of `cells`: the carried columns, `item` from `items`, and `cell`. #}
{% macro stack(relation, carried, items, cells) %}
SELECT
    {{ carried|join }},
    unnest({{ d.list(items) }}) AS item,
    unnest({{ d.list(cells) }}) AS cell
FROM {{ relation }}
{% endmacro %}

{# The right side of a join with a model's table, which is small enough to copy to every worker. #}
{% macro broadcast(aliases) %}{% endmacro %}

{# ---- Explanations ---- #}

{# sqlnb_row and sqlnb_reasons: the `text` of each row's `n` items of greatest strength, with "; " between them. #}
{% macro top_reasons(relation, n, text) %}
SELECT sqlnb_row, {{ d.join_list(d.ordered_list(text, 'place'|sql), '; ') }} AS sqlnb_reasons
FROM (SELECT *, row_number() OVER (PARTITION BY sqlnb_row ORDER BY strength DESC) AS place FROM {{ relation }}) AS item
WHERE place <= {{ n }}
GROUP BY sqlnb_row
{% endmacro %}

{# The type of a label that was trained on another engine. #}
{% macro portable_label_type(label) %}
{{ {'boolean': 'BOOLEAN', 'integer': 'BIGINT', 'float': 'REAL', 'double': d.double, 'decimal': d.double,
    'timestamp': 'DATE' if label.type|lower == 'date' else d.timestamp, 'time': 'TIME'}.get(label.family, d.text)|sql }}
{% endmacro %}

{% macro class_literal(key, label) %}CAST({{ key|literal }} AS {{ d.label_type(label) }}){% endmacro %}

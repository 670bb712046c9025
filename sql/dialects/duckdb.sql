{# DuckDB. What is stored in a model file must also run on DuckDB 1.5. #}

{# ---- The session ---- #}

{% macro setting(name) %}SELECT current_setting({{ name|literal }}){% endmacro %}
{% macro change_setting(name, value) %}SET {{ name|ident }} = {{ value|literal }}{% endmacro %}
{% macro reset_setting(name) %}RESET {{ name|ident }}{% endmacro %}
{% macro transaction_id() %}SELECT txid_current(){% endmacro %}
{% macro create_database(file) %}ATTACH {{ file|literal }} AS created (TYPE duckdb, STORAGE_VERSION 'v1.4.0'){% endmacro %}
{% macro databases() %}SELECT database_name, path FROM duckdb_databases(){% endmacro %}
{% macro detach(alias) %}DETACH {{ alias }}{% endmacro %}

{% macro attach(file, alias, writable) %}
ATTACH {{ file|literal }} AS {{ alias }} (TYPE duckdb, {% if writable %}READ_WRITE{% else %}READ_ONLY{% endif %})
{% endmacro %}

{% macro describe(select) %}DESCRIBE {{ select }}{% endmacro %}

{# ---- Values ---- #}

{# Without an exponent, 0.1 is a DECIMAL. #}
{% macro double_literal(digits) %}
{% if 'Inf' in digits %}CAST('{{ digits }}' AS DOUBLE){% elif 'e' in digits %}{{ digits }}{% else %}{{ digits }}e0{% endif %}
{% endmacro %}

{# Each FILTER copies the inputs of all the other aggregates, which is slow with one for each class. #}
{% macro sum_if(value, condition) %}sum(CASE WHEN {{ condition }} THEN {{ value }} END){% endmacro %}
{% macro try_double(text) %}TRY_CAST({{ text }} AS DOUBLE){% endmacro %}
{% macro fail(message, type) %}CAST(error({{ message }}) AS {{ type }}){% endmacro %}
{% macro hash(values) %}CAST(hash({{ values|join }}) >> 11 AS BIGINT){% endmacro %}
{# A number below 2^32 that is the same on every engine and in every version. #}
{% macro digest(text) %}CAST('0x' || substr(md5({{ text }}), 1, 8) AS BIGINT){% endmacro %}

{# Whether a column of a table that is named later has one of these families. It is folded to a constant. #}
{% macro has_family(column, families) %}regexp_full_match(typeof({{ column }}), {{ d.type_pattern(families)|literal }}, 's'){% endmacro %}

{% macro label_type(label) %}
{% if label.dialect == 'duckdb' %}{{ label.type|verbatim }}{% else %}
{{ d.portable_label_type(label) }}
{% endif %}
{% endmacro %}

{# ---- Times, as seconds since 1970 in UTC or since midnight ---- #}

{% macro epoch(column) %}epoch({{ column }}){% endmacro %}
{% macro try_time_seconds(text) %}epoch(TRY_CAST({{ text }} AS TIME)){% endmacro %}
{% macro epoch_text(seconds) %}CAST(make_timestamp(CAST({{ seconds }} * 1e6 AS BIGINT)) AS VARCHAR){% endmacro %}

{# A cast to TIMESTAMP ignores an offset, and one to TIMESTAMPTZ puts a time without offset in the session's zone. #}
{% macro try_epoch(text) %}
CASE WHEN {{ d.matches(text, alphabet.ZONE_PATTERN) }} THEN epoch(TRY_CAST({{ text }} AS TIMESTAMPTZ)) ELSE epoch(TRY_CAST({{ text }} AS TIMESTAMP)) END
{% endmacro %}

{# ---- Text ---- #}

{% macro trim(text) %}trim({{ text }}, {{ alphabet.SPACE|literal }}){% endmacro %}
{# Trimming is slow, and text with plain ASCII at both ends needs none. #}
{% macro tidy(text) %}
nfc_normalize(CASE WHEN {{ text }} >= '!' AND {{ text }} < '~' AND unicode(({{ text }})[-1]) BETWEEN 33 AND 126 THEN {{ text }} ELSE {{ trim(text) }} END)
{% endmacro %}
{% macro nfc(text) %}nfc_normalize({{ text }}){% endmacro %}
{% macro lower(text) %}lower({{ text }}){% endmacro %}
{% macro is_ascii(text) %}strlen({{ text }}) = length({{ text }}){% endmacro %}
{% macro matches(text, pattern) %}regexp_matches({{ text }}, {{ pattern|literal }}){% endmacro %}
{% macro split(text) %}string_split({{ text }}, ' '){% endmacro %}

{# \1 in the replacement is the first group. #}
{% macro replace_all(text, pattern, replacement) %}
regexp_replace({{ text }}, {{ pattern|literal }}, {{ replacement|literal }}, 'g')
{% endmacro %}

{# ---- Lists ---- #}

{% macro list(items) %}[{{ items|join }}]{% endmacro %}
{% macro size(list) %}len({{ list }}){% endmacro %}
{% macro slice(list, first, last) %}{{ list }}[{{ first }}:{{ last }}]{% endmacro %}
{# NULL when the item is absent. #}
{% macro position(list, item) %}list_position({{ list }}, {{ item }}){% endmacro %}
{# The distinct items of a column of lists without NULLs. In a short list, searching beats list_distinct's hash table. #}
{% macro distinct(list) %}
CASE WHEN len({{ list }}) <= 120 THEN list_filter({{ list }}, lambda item, place: list_position({{ list }}, item) = place) ELSE list_distinct({{ list }}) END
{% endmacro %}
{% macro concat_lists(lists) %}list_concat({{ lists|join }}){% endmacro %}
{% macro as_texts(list, column) %}CAST({{ list }} AS VARCHAR[]){% endmacro %}
{# In `condition` and `expression`, `item` is each element in turn. #}
{% macro filter(list, condition) %}list_filter({{ list }}, lambda item: {{ condition }}){% endmacro %}
{% macro transform(list, expression) %}list_transform({{ list }}, lambda item: {{ expression }}){% endmacro %}
{% macro transform_slots(list, expression) %}list_transform({{ list }}, lambda item, place: {{ expression }}){% endmacro %}
{% macro list_max(list) %}list_max({{ list }}){% endmacro %}
{% macro list_sum(list) %}list_sum({{ list }}){% endmacro %}
{% macro lists_of_doubles(lists) %}from_json({{ lists|json|literal }}, '[["DOUBLE"]]'){% endmacro %}
{# 1, 2, ... last; empty when last is below 1. #}
{% macro count_to(last) %}generate_series(1, {{ last }}){% endmacro %}

{# One look into a list of structs takes a third of the time of one look into each list. #}
{% macro zipped(lists, position) %}
list_zip(
{% for list in lists %}
    {{ doubles(list) }}{% if not loop.last %},{% endif %}

{% endfor %}
)[{{ position }}]
{% endmacro %}
{% macro unzipped(zipped, lists, n) %}{{ zipped }}[{{ n + 1 }}]{% endmacro %}

{# One string parses many times faster than a long list of literals. #}
{% macro doubles(values) %}
{% if values|length <= 8 %}{{ list(values|map('literal')) }}{% else %}CAST({{ values|json|literal }} AS DOUBLE[]){% endif %}
{% endmacro %}

{# A literal is built afresh for every 2,048 rows, and a subquery just once. #}
{% macro shared(list) %}(SELECT {{ list }}){% endmacro %}

{% macro integers(values) %}
{% if values|length <= 64 %}{{ list(values) }}{% else %}CAST({{ values|json|literal }} AS INTEGER[]){% endif %}
{% endmacro %}

{% macro texts(values) %}
{% set values = values|list %}
{% if values|length <= 64 %}{{ list(values|map('literal')) }}{% else %}from_json({{ values|json|literal }}, '["VARCHAR"]'){% endif %}
{% endmacro %}

{# ---- Relations ---- #}

{% macro values(columns, rows) %}
{% if rows|length <= 64 %}{{ d.values_clause(columns, rows) }}{% else %}
SELECT
    {% for name, type in columns.items() %}
    unnest(from_json({{ rows|map(attribute=loop.index0)|list|json|literal }}, {{ [type]|json|literal }})) AS {{ name|ident }}{% if not loop.last %},{% endif %}

    {% endfor %}
{% endif %}
{% endmacro %}

{# UNNEST takes time for every column that reaches it, so the cells become one list first. A very wide table has few
   row groups to share among threads, so it is stacked in two halves. #}
{% macro stack(relation, carried, items, cells) %}
{% set size = items|length if items|length <= 500 else (items|length + 1) // 2 %}
{% for first in range(0, items|length, size) %}
{% set some = items[first:first + size] %}
SELECT {{ carried|join }}, unnest({{ integers(some) if some[0] is integer else list(some) }}) AS item, unnest(sqlnb_cells) AS cell
FROM (
    SELECT {{ carried|join }}, {{ list(cells[first:first + size]) }} AS sqlnb_cells
    FROM {{ relation }}
)
{% if not loop.last %}
UNION ALL
{% endif %}
{% endfor %}
{% endmacro %}

{# The planner takes UNNEST to add no rows, and would hold all terms in memory as the smaller side of the join.
   It takes this one row for two hundred. #}
{% macro fanning_out(relation) %}{{ relation }} CROSS JOIN (SELECT 1 AS sqlnb_fan FROM range(1000) WHERE range % 1000 = 0){% endmacro %}

{% macro current_catalog() %}SELECT current_database(){% endmacro %}

{# How a view names a table of its own schema. Without the catalog, it holds when the file is renamed or attached. #}
{% macro sibling(schema, name) %}{{ name|ident }}{% endmacro %}

{# The same for a view that names any table. #}
{% macro lasting_name(parts) %}{{ path(*parts[-2:]) }}{% endmacro %}

{% macro view_comment(schema, name) %}
SELECT comment FROM duckdb_views()
WHERE database_name = current_database() AND schema_name = {{ schema|literal }} AND view_name = {{ name|literal }}
{% endmacro %}

{% macro objects(schema) %}
SELECT table_name FROM duckdb_tables() WHERE {{ _in_schema(schema) }}
UNION ALL
SELECT view_name FROM duckdb_views() WHERE {{ _in_schema(schema) }}
{% endmacro %}

{% macro _in_schema(schema) %}
database_name = {{ schema[0]|literal }} AND lower(schema_name) = lower({{ schema[1]|literal }})
{% endmacro %}

{# tally, value, slot and n, from a JSON array of objects with tally, slot, n and the keys that have that count. #}
{% macro unpack_counts(json) %}
SELECT packed.tally, unnest(packed.keys) AS value, packed.slot, packed.n
FROM (
    SELECT unnest(from_json(
        {{ json|literal }},
        '[{"tally": "INTEGER", "slot": "INTEGER", "n": "DOUBLE", "keys": ["VARCHAR"]}]'
    )) AS packed
)
{% endmacro %}

{# All columns of a table that is named later, on their way through a query, and at its end without `replaced`. #}
{% macro carry_all(relation) %}{{ relation }}.*{% endmacro %}

{% macro carried_all(replaced) %}
COLUMNS(lambda name: NOT starts_with(name, 'sqlnb_'){% if replaced %} AND lower(name) NOT IN ({{ replaced|map('lower')|map('literal')|join }}){% endif %})
{% endmacro %}

{# ---- Explanations ---- #}

{% macro top_reasons(relation, n, text) %}
SELECT sqlnb_row, array_to_string(list_transform(strongest, lambda item: {{ text }}), '; ') AS sqlnb_reasons
FROM (
    SELECT sqlnb_row, max_by({'tally': tally, 'value': value, 'x': x, 'evidence': evidence}, strength, {{ n }}) AS strongest
    FROM {{ relation }}
    GROUP BY sqlnb_row
)
{% endmacro %}

{# An aggregate: the list of its rows' feature, value and evidence, in the given order. #}
{% macro evidence_list(order) %}
list({'feature': feature, 'value': value, 'evidence': evidence} ORDER BY {{ order }})
{% endmacro %}

{# ---- Scoring in place ---- #}

{% macro row_identity(table) %}{{ table }}.rowid{% endmacro %}

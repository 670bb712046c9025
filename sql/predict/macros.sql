{# The macros that are stored with a model in DuckDB. They hold the model's numbers themselves, because a name in a
   macro resolves in the caller's catalog, where it may be missing or be another model's table. #}

{% import 'predict/query.sql' as scoring %}
{% import 'read/tokens.sql' as tokens %}
{% import 'read/values.sql' as values %}

{# What the queries of the macro read: the caller's table, the model's counts, and how many reasons to give. #}
{% macro source() %}SELECT * FROM sqlnb_given{% endmacro %}
{% macro cells(ids) %}SELECT * FROM sqlnb_packed WHERE tally IN ({{ ids|join or 'NULL'|sql }}){% endmacro %}
{% macro reason_count() %}(SELECT greatest(n, 1) FROM sqlnb_wanted){% endmacro %}

{% macro _names(outputs) %}{{ d.texts(outputs|map(attribute='name')|map('lower')) }}{% endmacro %}

{# An error if the table has a column of the user's that the outputs would take the place of. #}
{% macro _guard(outputs, all_outputs, explains, comment) %}
SELECT error('The table''s own column "' || column_name || '" has a name that sqlnb needs. Rename it, in a view if you like.')
FROM (
    SELECT unnest(json_keys(to_json(sqlnb_header))) AS column_name
    FROM (SELECT count(COLUMNS(*)) FROM query_table(sqlnb_table) WHERE FALSE) AS sqlnb_header
)
WHERE starts_with(column_name, 'sqlnb_') OR (
    list_contains(CASE WHEN {{ explains }} THEN {{ _names(all_outputs) }} ELSE {{ _names(outputs) }} END, lower(column_name))
    AND column_name NOT IN (
        SELECT recorded.column_name
        FROM duckdb_columns() AS recorded
        WHERE recorded.comment = {{ comment|literal }}
            AND ends_with('.' || lower(replace(sqlnb_table, '"', '')), '.' || lower(replace(recorded.table_name, '"', '')))
    )
)
{% endmacro %}

{# Each output is named after the parameter that turns it on. #}
{% macro _select(query, outputs) %}
{% set names = [] %}
{% for column in outputs %}{% set _ = names.append(('sqlnb_' ~ (column.option or 'always') ~ '_out_' ~ column.name)|ident) %}{% endfor %}
{{ scoring.select(query, [d.carried_all(outputs|map(attribute='name')|list)], outputs, names) }}
{% endmacro %}

{# The two queries are text until one is called for, so that storing and opening a model never parses them. #}
{% macro predict_macro(name, packed, query, outputs, explaining, all_outputs, comment) %}
{% set switches = {'proba': 'proba', 'scores': 'scores', 'explain': '"explain" > 0', 'evidence': 'evidence'} %}
{% set explains = '"explain" > 0 OR evidence'|sql %}
CREATE MACRO {{ name }}(sqlnb_table, proba := FALSE, scores := FALSE, "explain" := 0, evidence := FALSE) AS TABLE
WITH sqlnb_given AS NOT MATERIALIZED (SELECT * FROM query_table(sqlnb_table)),

sqlnb_wanted AS (SELECT "explain" AS n),

sqlnb_packed AS NOT MATERIALIZED (
    {{ packed|indent }}
)

SELECT
    COLUMNS(lambda name: NOT starts_with(name, 'sqlnb_')),
    COLUMNS('(?s)^sqlnb_(?:always'{% for option, is_on in switches.items() %} || CASE WHEN {{ is_on|sql }} THEN '|{{ option|sql }}' ELSE '' END{% endfor %} || ')_out_(.*)') AS '\1'
FROM query(CASE WHEN {{ explains }} THEN
{{ _select(explaining, all_outputs).text|literal }}
ELSE
{{ _select(query, outputs).text|literal }}
END)
WHERE (
    {{ _guard(outputs, all_outputs, explains, comment)|indent }}
) IS NULL
{% endmacro %}

{# With several text columns the rule is the same for all, so the first one stands for them. #}
{% macro tokens_macro(name, tally, input) %}
{% set cell = values.value(input, {'family': 'list' if input.reading == 'list' else 'string', 'type': none}, 'sqlnb_cell'|sql) %}
CREATE MACRO {{ name }}(sqlnb_cell) AS coalesce((
    SELECT sqlnb_tokens
    FROM (
        {{ tokens.tokenised(tally, input, '(SELECT {} AS sqlnb_in) AS sqlnb_given'|sql(cell), [], 'sqlnb_in'|sql)|indent(8) }}
    )
), CAST([] AS VARCHAR[]))
{% endmacro %}

{% macro drop(name, is_table) %}DROP MACRO {% if is_table %}TABLE {% endif %}IF EXISTS {{ name }}{% endmacro %}

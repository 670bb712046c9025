{# The macros that are stored with a model in DuckDB. They hold the model's numbers themselves, because a name in a
   macro resolves in the caller's catalog, where it may be missing or be another model's table. #}

{% import 'predict/query.sql' as scoring %}
{% import 'read/tokens.sql' as tokens %}
{% import 'read/values.sql' as values %}

{% macro source() %}SELECT * FROM query_table(sqlnb_table){% endmacro %}

{# An error if the table has a column of the user's that the outputs would take the place of. #}
{% macro _guard(names, comment) %}
SELECT error('The table''s own column "' || column_name || '" has a name that sqlnb needs. Rename it, in a view if you like.')
FROM (
    SELECT unnest(json_keys(to_json(sqlnb_header))) AS column_name
    FROM (SELECT count(COLUMNS(*)) FROM query_table(sqlnb_table) WHERE FALSE) AS sqlnb_header
)
WHERE starts_with(column_name, 'sqlnb_') OR (
    lower(column_name) IN ({{ names|map('lower')|map('literal')|join }})
    AND column_name NOT IN (
        SELECT recorded.column_name
        FROM duckdb_columns() AS recorded
        WHERE recorded.comment = {{ comment|literal }}
            AND ends_with('.' || lower(replace(sqlnb_table, '"', '')), '.' || lower(replace(recorded.table_name, '"', '')))
    )
)
{% endmacro %}

{# `switches` maps a kind of output to the parameter that turns it on. #}
{% macro table_macro(name, parameters, query, outputs, switches, comment) %}
{% set inner = [] %}
{% for column in outputs %}{% set _ = inner.append(('sqlnb_' ~ switches.get(column.kind, 'always') ~ '_out_' ~ column.name)|ident) %}{% endfor %}
{% set names = outputs|map(attribute='name')|list %}
CREATE MACRO {{ name }}(sqlnb_table{% for key, default in parameters.items() %}, {{ key|sql }} := {{ default|literal }}{% endfor %}) AS TABLE
SELECT
    {{ d.carried_all(names) }},
    COLUMNS('(?s)^sqlnb_(?:always'{% for switch in switches.values() %} || CASE WHEN {{ switch|sql }} THEN '|{{ switch|sql }}' ELSE '' END{% endfor %} || ')_out_(.*)') AS '\1'
FROM (
    {{ scoring.select(query, [d.carried_all(names)], outputs, inner)|indent }}
) AS sqlnb_scored
WHERE (
    {{ _guard(names, comment)|indent }}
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

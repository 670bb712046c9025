{# Parquet files. `files` is a list of patterns that each match one file. #}

{# The files' rows. sqlnb_row leaves room for 2^40 rows in each file. #}
{% macro rows(files, by_name=false, hive=false, numbered=false) %}
SELECT *
{%- if numbered %}, {% if files|length > 1 %}(CAST(file_index AS BIGINT) << 40) + {% endif %}file_row_number AS sqlnb_row{% endif +%}
FROM read_parquet([{{ files|map('literal')|join }}], hive_partitioning = {{ hive|literal }}
{%- if by_name %}, union_by_name = true{% endif %})
{% endmacro %}

{# One row: the number of rows, and each file's JSON list of the columns that sqlnb added. #}
{% macro facts(files) %}
SELECT
    (SELECT sum(num_rows) FROM parquet_file_metadata([{{ files|map('literal')|join }}])) AS row_count,
    list(decode(value)) AS scored
FROM parquet_kv_metadata([{{ files|map('literal')|join }}])
WHERE key = 'sqlnb_scored'
{% endmacro %}

{% macro one_file_per_schema(files) %}
WITH schemas AS (
    SELECT file_name, list((name, duckdb_type) ORDER BY column_id) AS fields
    FROM parquet_schema([{{ files|map('literal')|join }}])
    WHERE column_id > 0
    GROUP BY file_name
)
SELECT min(file_name) AS example FROM schemas GROUP BY fields ORDER BY example
{% endmacro %}

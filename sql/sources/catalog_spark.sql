{# Spark's catalog cannot be queried in SQL, so the engine answers the questions of catalog_duckdb.sql itself. #}

{% macro numbered(table) %}{% endmacro %}

{# DuckDB. What is stored in a model file must also run on DuckDB 1.5. #}

{# ---- The session ---- #}

{% macro own_settings() %}
SET autoinstall_known_extensions = false;
SET python_enable_replacements = false;
SET enable_progress_bar = false
{% endmacro %}

{% macro setting(name) %}SELECT current_setting({{ name|literal }}){% endmacro %}
{% macro change_setting(name, value) %}SET {{ name|ident }} = {{ value|literal }}{% endmacro %}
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

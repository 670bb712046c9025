{# What most engines write alike. A dialect's own file overrides any macro here. #}

{% set double = 'DOUBLE'|sql %}
{% set text = 'VARCHAR'|sql %}

{% macro create_scratch(name, select) %}
CREATE TEMPORARY TABLE {{ name }} AS
{{ select }}
{% endmacro %}

{% macro drop_scratch(name) %}DROP TABLE {{ name }}{% endmacro %}

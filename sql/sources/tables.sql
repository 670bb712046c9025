{# Tables and SELECTs, as every engine reads them. #}

{% macro rows(table) %}SELECT * FROM {{ table }}{% endmacro %}

{# The bracket closes on a line of its own, since the user's text may end in a comment. #}
{% macro selected(select) %}
SELECT *
FROM (
    {{ select }}
) AS selected
{% endmacro %}

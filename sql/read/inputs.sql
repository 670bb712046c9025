{# The source as the model reads it: one row for each of its rows, with the `extras` (names and their SQL) and, for
   input i, sqlnb_in_<i>: a list of text, text that is still to be cleaned, or a double that may not be finite. #}
{% import 'read/values.sql' as values %}
SELECT
    {% if star %}
    {{ d.carry_all('sqlnb_source'|sql) }},
    {% endif %}
    {% for name, expression in extras.items() %}
    {{ expression }} AS {{ name }},
    {% endfor %}
    {% for each in bound %}
    {{ (values.measure if each.input.measured else values.value)(each.input, each.column, values.source_cell(each.column)) }} AS sqlnb_in_{{ each.id }},
    {% endfor %}
    1 AS sqlnb_one
FROM (
    {{ source|indent }}
) AS sqlnb_source
{% if where %}
WHERE (
    {{ where }}
)
{% endif %}

{# The source as the model reads it: one row for each of its rows, with the `extras` (names and their SQL) and, for
   input i, sqlnb_in_<i>: a list of text, text that is still to be cleaned, or a double that may not be finite. #}
SELECT
    {% if star %}
    {{ d.carry_all('sqlnb_source'|sql) }},
    {% endif %}
    {% for name, expression in extras.items() %}
    {{ expression }} AS {{ name }},
    {% endfor %}
    {% for id, expression in inputs.items() %}
    {{ expression }} AS sqlnb_in_{{ id }},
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

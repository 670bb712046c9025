{# The source as the model reads it: one row for each of its rows, with the `extras` (names and their SQL) and, for
   input i, sqlnb_in_<i>: a finite double if it is measured, a list of text, or text. #}
{% import 'read/values.sql' as values %}
{% set measured = bound|selectattr('input.measured')|list %}
{% set read %}
SELECT
    {% if star %}
    {{ d.carry_all('sqlnb_source'|sql) }},
    {% endif %}
    {% for name, expression in extras.items() %}
    {{ expression }} AS {{ name }},
    {% endfor %}
    {% for each in bound %}
    {% set cell = values.source_cell(each.column) %}
    {% if each.input.measured %}
    {{ values.measure(each.input, each.column, cell) }} AS sqlnb_number_{{ each.id }},
    {% else %}
    {{ values.value(each.input, each.column, cell) }} AS sqlnb_in_{{ each.id }},
    {% endif %}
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
{% endset %}
{% if not measured %}
{{ read }}
{% else %}
SELECT
    {% if star %}
    *,
    {% else %}
    {% for name in extras %}
    {{ name }},
    {% endfor %}
    {% for each in bound if not each.input.measured %}
    sqlnb_in_{{ each.id }},
    {% endfor %}
    {% endif %}
    {% for each in measured %}
    {{ values.finite('sqlnb_number_{}'|sql(each.id)) }} AS sqlnb_in_{{ each.id }}{% if not loop.last %},{% endif %}

    {% endfor %}
FROM (
    {{ read|indent }}
) AS sqlnb_read
{% endif %}

{# Respell a trimmed text cell so that a plain cast reads it. A cell that does not fit the notation stays as it is. #}

{# The regular expression of a number. Groups are of three digits, or of two before the last as in India. #}
{% macro number_pattern(decimal, thousands) %}
{% set mark = ('[' ~ thousands ~ ']')|sql %}
[-+]?([0-9]*{% if thousands %}|[1-9][0-9]{0,2}({{ mark }}[0-9]{2,3})*{{ mark }}[0-9]{3}{% endif %})([{{ decimal|sql }}][0-9]*)?([eE][-+]?[0-9]+)?
{% endmacro %}

{# 1.234,5 becomes 1234.5. #}
{% macro standard_number(cell, notation) %}
{% if notation.decimal == '.' and not notation.thousands %}
{{ cell }}
{% else %}
CASE
    WHEN {{ d.matches(cell, '^' ~ number_pattern(notation.decimal, notation.thousands) ~ '$') }}
    THEN translate({{ cell }}, {{ (notation.decimal ~ notation.thousands)|literal }}, '.')
    ELSE {{ cell }}
END
{% endif %}
{% endmacro %}

{# 31/12/2024 9:30 becomes 2024-12-31 09:30:00. A format without a time of day also reads cells that have one. #}
{% macro standard_time(cell, notation) %}
{% if notation.date_format is none %}
{{ cell }}
{% else %}
{% set has_time = '%H' in notation.date_format or '%I' in notation.date_format %}
{% set times = [''] if has_time else ['', ' %H:%M', ' %H:%M:%S', ' %H:%M:%S.%f', ' %I:%M %p', ' %I:%M:%S %p'] %}
coalesce(CAST(try_strptime({{ cell }}, [
    {%- for time in times %}{{ (notation.date_format ~ time)|literal }}{% if not loop.last %}, {% endif %}{% endfor -%}
]) AS VARCHAR), {{ cell }})
{% endif %}
{% endmacro %}

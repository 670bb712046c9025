{# Delimited files, each cell as text. Nothing is left to DuckDB's sniffer, which loses rows and rounds values silently. #}

{# Files that are laid out alike. `fields` names every cell of a row, and `names` those that are columns. #}
{% macro scan(files, fields, names, delimiter, quote, skip, longest) %}
SELECT {% if names == fields %}*{% else %}{{ names|map('ident')|join }}{% endif +%}
FROM read_csv(
    [{{ files|map('literal')|join }}],
    auto_detect = false, strict_mode = true, header = false, skip = {{ skip }},
    delim = {{ delimiter|literal }}, quote = {{ quote|literal }}, escape = {{ quote|literal }}, comment = '',
    compression = 'none', hive_partitioning = false, max_line_size = {{ longest }}, buffer_size = {{ 2 * longest }},
    columns = { {% for field in fields %}{{ field|literal }}: 'VARCHAR'{% if not loop.last %}, {% endif %}{% endfor %} }
)
{# A row of bare separators is no row. The first cell nearly always settles that. #}
WHERE CASE WHEN {{ fields[0]|ident }} >= '!' THEN true ELSE trim(concat(*COLUMNS(*))) <> '' END
{% endmacro %}

{% macro stacked(scans) %}
{% for scan in scans %}
{{ scan }}
{% if not loop.last %}
UNION ALL BY NAME
{% endif %}
{% endfor %}
{% endmacro %}

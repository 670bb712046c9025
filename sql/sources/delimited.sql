{# Delimited files, each cell as text. Nothing is left to DuckDB's sniffer, which loses rows and rounds values silently. #}

{# Files that are laid out alike. `files` is a list of patterns that each match one file. #}
{% macro scan(files, names, syntax, skip, longest) %}
SELECT *
FROM read_csv(
    [{{ files|map('literal')|join }}],
    auto_detect = false, strict_mode = true, header = false, skip = {{ skip }}, comment = '',
    delim = {{ syntax.delimiter|literal }}, quote = {{ syntax.quote|literal }}, escape = {{ syntax.quote|literal }},
    compression = 'none', hive_partitioning = false, max_line_size = {{ longest }}, buffer_size = {{ longest }},
    columns = { {% for name in names %}{{ name|literal }}: 'VARCHAR'{% if not loop.last %}, {% endif %}{% endfor %} }
)
{# A row of bare separators is no row. The first cell nearly always settles that. #}
WHERE CASE WHEN {{ names[0]|ident }} >= '!' THEN true ELSE trim(concat(*COLUMNS(*))) <> '' END
{% endmacro %}

{% macro stacked(scans) %}
{% for scan in scans %}
{{ scan }}
{% if not loop.last %}
UNION ALL BY NAME
{% endif %}
{% endfor %}
{% endmacro %}

{# The rows of a text file that meet `where`, which sees the `typed` columns as numbers or times. They stay text. #}
{% import 'read/values.sql' as values %}
{% set kept, read, restored = [], [], [] %}
{% for each in typed %}
{% set cell, name = values.source_cell(each.column), each.column.name|ident %}
{% set number = values.measure(each.input, each.column, cell) %}
{% set _ = kept.append('sqlnb_text_{}'|sql(each.id)), restored.append('sqlnb_text_{} AS {}'|sql(each.id, name)) %}
{% set _ = read.append('{} AS {}'|sql(number if each.input.reading == 'number' else 'CAST({} AS TIMESTAMP)'|sql(d.epoch_text(number)), name)) %}
{% endfor %}
SELECT * EXCLUDE ({{ kept|join }}) REPLACE ({{ restored|join }})
FROM (
    SELECT
        {% for each in typed %}
        {{ values.source_cell(each.column) }} AS {{ kept[loop.index0] }},
        {% endfor %}
        * REPLACE ({{ read|join }})
    FROM (
        {{ source|indent(8) }}
    ) AS sqlnb_source
)
WHERE (
    {{ where }}
)

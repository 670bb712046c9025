{# Small pieces that the scoring templates share. #}

{# A sum in groups, since one long chain of + is too deep for a parser. #}
{% macro total(terms) %}
{% if terms|length <= 40 %}
{{ terms|join('\n+ ') }}
{% else %}
{% set groups = [] %}
{% for group in terms|batch(40) %}{% set _ = groups.append('({})'|sql(group|join(' + '))) %}{% endfor %}
{{ total(groups) }}
{% endif %}
{% endmacro %}

{# `pattern` filled with each slot in turn. #}
{% macro each_slot(card, pattern, separator=', ') %}
{% for slot in card.slots %}{{ pattern|sql(slot) }}{% if not loop.last %}{{ separator|sql }}{% endif %}{% endfor %}
{% endmacro %}

{# `pattern` filled with the slot that the expression `slot` holds. #}
{% macro pick(card, pattern, slot) %}
{% if card.slots|length <= 16 %}
CASE {{ slot }}{% for each in card.slots %} WHEN {{ each }} THEN {{ pattern|sql(each) }}{% endfor %} END
{% else %}
{{ d.element(d.list([each_slot(card, pattern)]), '{} + 1'|sql(slot)) }}
{% endif %}
{% endmacro %}

{# A CTE that adds columns to the one before it. #}
{% macro step(name, previous, columns) %}
{{ name }} AS (
    SELECT
        {{ columns|join(',\n')|indent(8) }},
        {{ previous }}.*
    FROM {{ previous }}
    {{- d.fence }}
)
{% endmacro %}

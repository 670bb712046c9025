{# Work over the scores of all classes, which are the columns sqlnb_score_<slot>, or in the long shape the one list
   sqlnb_score_list. A caller gets a class's score and its slot. #}

{% import 'predict/parts.sql' as parts %}

{% set scores, item = 'sqlnb_score_list'|sql, 'item'|sql %}

{# `slot` is a number or an expression. #}
{% macro score(card, slot) %}
{% if card.shape == 'long' %}{{ d.element(scores, '{} + 1'|sql(slot)) }}
{% elif slot is integer %}sqlnb_score_{{ slot }}
{% else %}{{ parts.pick(card, 'sqlnb_score_{}', slot) }}
{% endif %}
{% endmacro %}

{% macro _listed(expression) %}{{ scores if expression == item else d.transform_slots(scores, expression) }}{% endmacro %}

{% macro greatest(card) %}
{% if card.shape == 'long' %}{{ d.list_max(_listed(caller(item, d.item_slot))) }}{% else %}
greatest({% for slot in card.slots %}{{ caller('sqlnb_score_{}'|sql(slot), slot) }}{% if not loop.last %}, {% endif %}{% endfor %})
{% endif %}
{% endmacro %}

{% macro total(card) %}
{% if card.shape == 'long' %}{{ d.list_sum(_listed(caller(item, d.item_slot))) }}{% else %}
{% set terms = [] %}
{% for slot in card.slots %}{% set _ = terms.append(caller('sqlnb_score_{}'|sql(slot), slot)) %}{% endfor %}
{{ parts.total(terms)|indent }}
{% endif %}
{% endmacro %}

{# The first slot that meets the caller's condition. #}
{% macro first(card) %}
{% if card.shape == 'long' %}{{ d.position(_listed(caller(item, d.item_slot)), 'TRUE'|sql) }} - 1{% else %}
CASE
    {% for slot in card.slots %}
    WHEN {{ caller('sqlnb_score_{}'|sql(slot), slot) }} THEN {{ slot }}
    {% endfor %}
END
{% endif %}
{% endmacro %}

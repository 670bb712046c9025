{# The strongest reasons of a wide card, picked among a row's own columns. It gives what predict/reasons.sql gives.
   The CTEs follow those of predict/ranks.sql and end in sqlnb_explained, which adds sqlnb_reasons. #}

{% import 'predict/normals.sql' as normals %}
{% import 'predict/parts.sql' as parts %}
{% import 'predict/reasons.sql' as reasons %}
{% import 'read/terms.sql' as terms %}

{# Ends in sqlnb_differences: for each tally, what it adds to the prediction less what it adds to the runner-up. #}
{% macro _margins(card, ids) %}
{% set sides, margins = [], [] %}
{% for slot in card.slots %}
{% set _ = sides.append('CASE {0} WHEN sqlnb_best_1 THEN {1} WHEN sqlnb_best_2 THEN -{1} ELSE 0 END AS sqlnb_side_{0}'|sql(slot, 1.0|literal)) %}
{% endfor %}
{% for id in ids %}
{% set _ = margins.append('{} AS sqlnb_margin_{}'|sql(parts.each_slot(card, 'sqlnb_side_{0} * sqlnb_term_' ~ id ~ '_{0}', ' + '), id)) %}
{% endfor %}
{{ parts.step('sqlnb_sides'|sql, 'sqlnb_ranked'|sql, sides) }},

{{ parts.step('sqlnb_differences'|sql, 'sqlnb_sides'|sql, margins) }}
{% endmacro %}

{# Ends in sqlnb_strongest, with sqlnb_tally_<place>. A strength holds its tally in its last digits. #}
{% macro _strongest(ids, places) %}
{% set strengths, tallies = [], [] %}
{% for id in ids %}
{% set _ = strengths.append('{} AS sqlnb_strength_{}'|sql(reasons.strength('sqlnb_margin_{}'|sql(id), id), id)) %}
{% endfor %}
{{ parts.step('sqlnb_reason_0'|sql, 'sqlnb_differences'|sql, strengths) }},

{% for place in places %}
{% set left = [] %}
{% for id in ids %}
{% set _ = left.append(('sqlnb_strength_{0}' if place == 1 else 'sqlnb_strength_{0} * CAST(sqlnb_strength_{0} < sqlnb_reason_{1} AS INTEGER)')|sql(id, place - 1)) %}
{% endfor %}
{{ parts.step('sqlnb_reason_{}'|sql(place), 'sqlnb_reason_{}'|sql(place - 1), ['greatest(0, {}) AS sqlnb_reason_{}'|sql(left|join, place)]) }},

{% set _ = tallies.append('CAST(4095 - CAST(sqlnb_reason_{0} AS BIGINT) % 4096 AS INTEGER) AS sqlnb_tally_{0}'|sql(place)) %}
{% endfor %}
{{ parts.step('sqlnb_strongest'|sql, 'sqlnb_reason_{}'|sql(places[-1]), tallies) }}
{% endmacro %}

{# The expression in `by_id` for the tally that `tally` holds. #}
{% macro _picked(tally, by_id, type) %}
{% if by_id %}CASE {{ tally }}{% for id, expression in by_id.items() %} WHEN {{ id }} THEN {{ expression }}{% endfor %} END{% else %}CAST(NULL AS {{ type }}){% endif %}
{% endmacro %}

{% macro explained(query) %}
{% set card = query.card %}
{% set ids = card.model.ids_of(card.wide_tallies) %}
{% set places = range(1, [query.explain, ids|length]|min + 1) %}
{% set margins, numbers, keys, picked, sentences = {}, {}, {}, [], [] %}
{% for tally in card.wide_tallies %}
{% set id = ids[loop.index0] %}
{% set _ = margins.update({id: 'sqlnb_margin_{}'|sql(id)}) %}
{% set _ = numbers.update({id: normals.x(card.by_tally[tally.name])}) if tally.form == 'moments' else keys.update({id: terms.key(card.model, tally)}) %}
{% endfor %}
{% for place in places %}
{% set tally, value = 'sqlnb_tally_{}'|sql(place), 'sqlnb_value_{}'|sql(place) %}
{% set number, evidence = 'sqlnb_number_{}'|sql(place), 'sqlnb_evidence_{}'|sql(place) %}
{% for name, by_id, type in [(value, keys, d.text), (number, numbers, d.double), (evidence, margins, d.double)] %}
{% set _ = picked.append('{} AS {}'|sql(_picked(tally, by_id, type), name)) %}
{% endfor %}
{% set words = reasons.sentence(card, tally, value, number, evidence) %}
{% set _ = sentences.append('CASE WHEN abs({}) >= {} THEN {} END'|sql(evidence, reasons.trifle|literal, words)) %}
{% endfor %}
{{ _margins(card, ids) }},

{{ _strongest(ids, places) }},

{{ parts.step('sqlnb_picked'|sql, 'sqlnb_strongest'|sql, picked) }},

{{ parts.step('sqlnb_explained'|sql, 'sqlnb_picked'|sql, ["concat_ws('; ', {}) AS sqlnb_reasons"|sql(sentences|join(',\n'))]) }}
{% endmacro %}

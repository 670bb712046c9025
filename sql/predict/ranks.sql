{# From scores to probabilities and places. The CTEs follow those of predict/scores.sql and end in sqlnb_ranked, which
   adds sqlnb_top (the highest score), sqlnb_norm (the sum of exp(score - top)), and for each place sqlnb_best_<place>
   (a slot) and sqlnb_share_<place> (its exp(score - top)). A tie goes to the first slot, whatever the rounding. #}

{% import 'predict/parts.sql' as parts %}

{% macro share(slot) %}{{ d.exp('sqlnb_score_{} - sqlnb_top'|sql(slot)) }}{% endmacro %}
{% macro probability(slot) %}{{ share(slot) }} / sqlnb_norm{% endmacro %}

{% macro _first_at(card, pattern, top) %}
CASE
    {% for slot in card.slots %}
    WHEN {{ pattern|sql(slot) }} >= {{ top }} - 1e-11 THEN {{ slot }}
    {% endfor %}
END
{% endmacro %}

{# The best slot that is not `taken`, as the column `name`. #}
{% macro _next_best(card, previous, taken, name) %}
{% set left = name ~ '_left_{}' %}
{% set masked = [] %}
{% for slot in card.slots %}
{% set _ = masked.append('CASE WHEN {} NOT IN ({}) THEN sqlnb_score_{} END AS {}'|sql(slot, taken|join, slot, left|sql(slot))) %}
{% endfor %}
{{ parts.step('{}_left'|sql(name), previous, masked) }},

{{ parts.step('{}_peak'|sql(name), '{}_left'|sql(name), ['greatest({}) AS {}_top'|sql(parts.each_slot(card, left), name)]) }},

{{ parts.step(name, '{}_peak'|sql(name), ['{} AS {}'|sql(_first_at(card, left, '{}_top'|sql(name)), name)]) }}
{% endmacro %}

{% macro ranks(query) %}
{% set card = query.card %}
{% set shares = [] %}
{% for slot in card.slots %}{% set _ = shares.append(share(slot)) %}{% endfor %}
{% set norm = '{} AS sqlnb_norm'|sql(parts.total(shares)|indent) %}
{{ parts.step('sqlnb_peaks'|sql, 'sqlnb_scores'|sql, ['greatest({}) AS sqlnb_top'|sql(parts.each_slot(card, 'sqlnb_score_{}'))]) }},

{% if query.threshold is none %}
{{ parts.step('sqlnb_best_1'|sql, 'sqlnb_peaks'|sql, [norm, '{} AS sqlnb_best_1'|sql(_first_at(card, 'sqlnb_score_{}', 'sqlnb_top'|sql))]) }},
{% else %}
{{ parts.step('sqlnb_norms'|sql, 'sqlnb_peaks'|sql, [norm]) }},

{{ _next_best(card, 'sqlnb_norms'|sql, [query.positive], 'sqlnb_other'|sql) }},

{{ parts.step('sqlnb_best_1'|sql, 'sqlnb_other'|sql, [
    'CASE WHEN {} >= {} THEN {} ELSE sqlnb_other END AS sqlnb_best_1'|sql(probability(query.positive), query.threshold|literal, query.positive)
]) }},
{% endif %}

{% set taken, best_shares = ['sqlnb_best_1'|sql], [] %}
{% for place in range(1, query.places + 1) %}
{% set best = 'sqlnb_best_{}'|sql(place) %}
{% if place > 1 %}
{{ _next_best(card, taken[-1], taken, best) }},

{% set _ = taken.append(best) %}
{% endif %}
{% set is_top = place == 1 and query.threshold is none %}
{% set best_share = 1 if is_top else d.exp('{} - sqlnb_top'|sql(parts.pick(card, 'sqlnb_score_{}', best))) %}
{% set _ = best_shares.append('{} AS sqlnb_share_{}'|sql(best_share, place)) %}
{% endfor %}
sqlnb_ranked AS {% if query.stacks_reasons %}{{ d.once }}{% endif %}(
    SELECT {{ best_shares|join }}, {{ taken[-1] }}.*
    FROM {{ taken[-1] }}
)
{% endmacro %}

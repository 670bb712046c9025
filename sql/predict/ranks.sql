{# From scores to probabilities and places. The CTEs follow those of predict/scores.sql and end in sqlnb_ranked, which
   adds sqlnb_top (the highest score), sqlnb_norm (the sum of exp(score - top)), and for each place sqlnb_best_<place>
   (a slot) and sqlnb_share_<place> (its exp(score - top)). A tie goes to the first slot, whatever the rounding. #}

{% import 'predict/classes.sql' as classes %}
{% import 'predict/parts.sql' as parts %}

{% macro share(score) %}{{ d.exp('{} - sqlnb_top'|sql(score)) }}{% endmacro %}
{% macro probability(card, slot) %}{{ share(classes.score(card, slot)) }} / sqlnb_norm{% endmacro %}

{# The best slot that is not `taken`, as the column `name`, and its score as <name>_top. #}
{% macro _next_best(card, previous, taken, name) %}
{% set top %}
{% call(score, slot) classes.greatest(card) %}CASE WHEN {{ slot }} NOT IN ({{ taken|join }}) THEN {{ score }} END{% endcall %} AS {{ name }}_top
{% endset %}
{% set best %}
{% call(score, slot) classes.first(card) %}{{ score }} >= {{ name }}_top - 1e-11 AND {{ slot }} NOT IN ({{ taken|join }}){% endcall %} AS {{ name }}
{% endset %}
{{ parts.step('{}_peak'|sql(name), previous, [top]) }},

{{ parts.step(name, '{}_peak'|sql(name), [best]) }}
{% endmacro %}

{% macro ranks(query) %}
{% set card = query.card %}
{% set top %}{% call(score, slot) classes.greatest(card) %}{{ score }}{% endcall %} AS sqlnb_top{% endset %}
{% set norm %}{% call(score, slot) classes.total(card) %}{{ share(score) }}{% endcall %} AS sqlnb_norm{% endset %}
{{ parts.step('sqlnb_peaks'|sql, 'sqlnb_scores'|sql, [top]) }},

{% if query.threshold is none %}
{% set best %}{% call(score, slot) classes.first(card) %}{{ score }} >= sqlnb_top - 1e-11{% endcall %} AS sqlnb_best_1{% endset %}
{{ parts.step('sqlnb_best_1'|sql, 'sqlnb_peaks'|sql, [norm, best]) }},
{% else %}
{{ parts.step('sqlnb_norms'|sql, 'sqlnb_peaks'|sql, [norm]) }},

{{ _next_best(card, 'sqlnb_norms'|sql, [query.positive], 'sqlnb_other'|sql) }},

{{ parts.step('sqlnb_best_1'|sql, 'sqlnb_other'|sql, [
    'CASE WHEN {} >= {} THEN {} ELSE sqlnb_other END AS sqlnb_best_1'|sql(probability(card, query.positive), query.threshold|literal, query.positive)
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
{% set _ = best_shares.append('{} AS sqlnb_share_{}'|sql(1 if is_top else share(classes.score(card, best)), place)) %}
{% endfor %}
sqlnb_ranked AS {% if query.stacks_reasons %}{{ d.once }}{% endif %}(
    SELECT {{ best_shares|join }}, {{ taken[-1] }}.*
    FROM {{ taken[-1] }}
)
{% endmacro %}

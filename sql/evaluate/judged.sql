{# One row for each row of the source, with all that the metrics need: the actual and predicted class, the probability
   of each (p_actual, confidence) and of the `positive` class, the sum of squared probabilities, and for the nth of
   `ranked` classes odds_<n>, its log-odds against all others. Log-odds still tell rows apart where probabilities have reached 1. #}
{% import 'predict/parts.sql' as parts %}
{% import 'predict/query.sql' as scoring %}
{% import 'predict/ranks.sql' as ranks %}
{% set card = query.card %}
{% set keys = card.model.class_keys %}
{% set lowest = -1e300 %}
{% set squares, others = [], [] %}
{% for slot in card.slots %}
{% set _ = squares.append(d.exp('2 * (sqlnb_score_{} - sqlnb_top)'|sql(slot))) %}
{% set _ = others.append('CASE WHEN sqlnb_best_1 = {} THEN 0 ELSE {} END'|sql(slot, d.exp('greatest(sqlnb_score_{}, {}) - sqlnb_second'|sql(slot, lowest|literal)))) %}
{% endfor %}
{{ scoring.with_ranks(query) }},

sqlnb_labelled AS (
    SELECT
        {{ class_key }} AS sqlnb_actual,
        {% if ranked %}
        greatest(sqlnb_best_2_top, {{ lowest|literal }}) AS sqlnb_second,
        {% endif %}
        sqlnb_ranked.*
    FROM sqlnb_ranked
    {{- d.fence }}
),

sqlnb_placed AS (
    SELECT
        {{ d.position(d.texts(keys), 'sqlnb_actual'|sql) }} - 1 AS sqlnb_actual_slot,
        {% if ranked %}
        {{ parts.total(others)|indent(12) }} AS sqlnb_others,
        {% endif %}
        sqlnb_labelled.*
    FROM sqlnb_labelled
    {{- d.fence }}
)

SELECT
    {% for key in ranked %}
    {% if key in keys %}
    {% set slot = keys.index(key) %}
    {% set score = 'greatest(sqlnb_score_{}, {})'|sql(slot, lowest|literal) %}
    CASE
        WHEN sqlnb_best_1 = {{ slot }} THEN sqlnb_top - sqlnb_second - ln(sqlnb_others)
        ELSE {{ score }} - sqlnb_top - ln(1 + {{ d.exp('sqlnb_second - sqlnb_top'|sql) }} * (sqlnb_others - {{ d.exp('{} - sqlnb_second'|sql(score)) }}))
    END AS odds_{{ loop.index0 }},
    {% else %}
    {{ lowest|literal }} AS odds_{{ loop.index0 }},
    {% endif %}
    {% endfor %}
    {{ ranks.probability(keys.index(positive)) if positive in keys else 0.0|literal }} AS p_positive,
    sqlnb_actual AS actual,
    {{ d.element(d.texts(keys), 'sqlnb_best_1 + 1'|sql) }} AS predicted,
    CASE
        WHEN sqlnb_actual_slot IS NULL THEN 0
        ELSE {{ d.exp('{} - sqlnb_top'|sql(parts.pick(card, 'sqlnb_score_{}', 'sqlnb_actual_slot'|sql))) }} / sqlnb_norm
    END AS p_actual,
    1 / sqlnb_norm AS confidence,
    ({{ parts.total(squares)|indent(8) }}) / (sqlnb_norm * sqlnb_norm) AS squares
FROM sqlnb_placed

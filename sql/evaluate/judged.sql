{# One row for each row of the source, with all that the metrics need: the actual and predicted class, the probability
   of each (p_actual, confidence) and of the `positive` class, the sum of squared probabilities, and for the nth of
   `ranked` classes odds_<n>, its log-odds against all others. Log-odds still tell rows apart where probabilities have reached 1. #}
{% import 'predict/classes.sql' as classes %}
{% import 'predict/query.sql' as scoring %}
{% import 'predict/ranks.sql' as ranks %}
{% set card = query.card %}
{% set keys = card.model.class_keys %}
{% set lowest = -1e300 %}
{% set squares %}
{% call(score, slot) classes.total(card) %}{{ d.exp('2 * ({} - sqlnb_top)'|sql(score)) }}{% endcall %}
{% endset %}
{% set others %}
{% call(score, slot) classes.total(card) %}
CASE WHEN sqlnb_best_1 = {{ slot }} THEN 0 ELSE {{ d.exp('greatest({}, {}) - sqlnb_second'|sql(score, lowest|literal)) }} END
{% endcall %}
{% endset %}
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
        {{ others|indent(8) }} AS sqlnb_others,
        {% endif %}
        sqlnb_labelled.*
    FROM sqlnb_labelled
    {{- d.fence }}
)

SELECT
    {% for key in ranked %}
    {% if key in keys %}
    {% set slot = keys.index(key) %}
    {% set score = 'greatest({}, {})'|sql(classes.score(card, slot), lowest|literal) %}
    CASE
        WHEN sqlnb_best_1 = {{ slot }} THEN sqlnb_top - sqlnb_second - ln(sqlnb_others)
        ELSE {{ score }} - sqlnb_top - ln(1 + {{ d.exp('sqlnb_second - sqlnb_top'|sql) }} * (sqlnb_others - {{ d.exp('{} - sqlnb_second'|sql(score)) }}))
    END AS odds_{{ loop.index0 }},
    {% else %}
    {{ lowest|literal }} AS odds_{{ loop.index0 }},
    {% endif %}
    {% endfor %}
    {{ ranks.probability(card, keys.index(positive)) if positive in keys else 0.0|literal }} AS p_positive,
    sqlnb_actual AS actual,
    {{ d.element(d.texts(keys), 'sqlnb_best_1 + 1'|sql) }} AS predicted,
    CASE
        WHEN sqlnb_actual_slot IS NULL THEN 0
        ELSE {{ ranks.probability(card, 'sqlnb_actual_slot'|sql) }}
    END AS p_actual,
    1 / sqlnb_norm AS confidence,
    ({{ squares|indent }}) / (sqlnb_norm * sqlnb_norm) AS squares
FROM sqlnb_placed

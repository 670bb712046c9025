{# What a model has learned. A value's evidence for a class is what it adds to that class's score, less the mean of
   what it adds to the others. #}

{% import 'model/formulas.sql' as formulas %}
{% import 'model/smoothing.sql' as smoothing %}
{% import 'model/weights.sql' as weights %}

{# tally, value, slot, n and evidence, for every count that is not zero. #}
{% macro evidence(model, features, counts, measures=['log']) %}
{% set log = '({})'|sql(formulas.softened(measures)) %}
{% set share = d.element(d.doubles(model.class_shares), 'slot + 1'|sql) %}
WITH {{ weights.sparse(model, features, measures, smoothing.cells(model, model.tallies_of(features), counts)) }},

sqlnb_own AS {{ d.once }}(
    SELECT tally, scope, profile, value, slot, sum({{ log }}) AS delta FROM sqlnb_deltas GROUP BY tally, scope, profile, value, slot
)

SELECT
    tally,
    value,
    slot,
    n,
    (coalesce({{ log }}, 0) + delta - coalesce(mean_log, 0) - mean_delta) / (1 - {{ share }}) AS evidence
FROM sqlnb_own
JOIN sqlnb_cells USING (tally, scope, value, slot)
JOIN (SELECT tally, value, sum(delta * {{ share }}) AS mean_delta FROM sqlnb_own GROUP BY tally, value) AS sqlnb_mean_deltas
    USING (tally, value)
LEFT JOIN sqlnb_baselines USING (tally, scope, profile, slot)
LEFT JOIN (
    SELECT tally, scope, profile, sum({{ log }} * {{ share }}) AS mean_log FROM sqlnb_baselines GROUP BY tally, scope, profile
) AS sqlnb_mean_baselines USING (tally, scope, profile)
{% endmacro %}

{# For each tally: the evidence that it gives for the right class over all training rows, and its counts. #}
{% macro totals(evidence) %}SELECT tally, sum(n * evidence), sum(n) FROM {{ evidence }} GROUP BY tally{% endmacro %}

{# The same for the gaussian features, per row: the mean divergence of a class from the others. #}
{% macro divergences(gaussians) %}
WITH sqlnb_gaussians AS (
    SELECT *, n / sum(n) OVER (PARTITION BY feature) AS share FROM ({{ gaussians }}) AS sqlnb_all WHERE variance > 0
)
SELECT
    feature,
    sum(
        own.share * other.share / nullif(1 - own.share, 0) * least(
            20,
            (ln(other.variance / own.variance) + (own.variance + (own.mean - other.mean) * (own.mean - other.mean)) / other.variance - 1) / 2
        )
    )
FROM sqlnb_gaussians AS own
JOIN sqlnb_gaussians AS other USING (feature)
GROUP BY feature
{% endmacro %}

{# For each class, the `limit` values that speak most for it. A frequent value outranks an equally strong rare one. #}
{% macro telling(evidence, scales, limit) %}
SELECT slot, tally, value, n, evidence
FROM (
    SELECT *, row_number() OVER (PARTITION BY slot ORDER BY evidence * ln(1 + n) DESC, tally, value) AS place
    FROM (
        SELECT slot, tally, value, n, evidence * {{ d.element(d.doubles(scales), 'tally + 1'|sql) }} AS evidence
        FROM {{ evidence }}
        WHERE value <> {{ alphabet.ROW_TOKEN|literal }}
    ) AS sqlnb_scaled
    WHERE evidence > 1e-9
) AS sqlnb_ranked
WHERE place <= {{ limit }}
ORDER BY slot, place
{% endmacro %}

{# What the report draws for each feature. #}

{% import 'evaluate/importance.sql' as importance %}
{% import 'model/smoothing.sql' as smoothing %}
{% import 'model/weights.sql' as weights %}

{# feature, value and place: the `limit` most frequent values of each tally, and every value of those in `binned`. #}
{% macro shown_values(model, tallies, binned, counts, limit) %}
SELECT feature, value, place
FROM (
    SELECT feature, value, row_number() OVER (PARTITION BY feature ORDER BY sum(n) DESC, value) AS place
    FROM {{ counts }} AS sqlnb_counts
    JOIN (
        {{ smoothing.tallies(model, tallies)|indent(8) }}
    ) AS sqlnb_tallies USING (feature)
    GROUP BY feature, value
) AS sqlnb_placed
WHERE place <= {{ limit }}{% if binned %} OR feature IN ({{ binned|map(attribute='name')|map('literal')|join }}){% endif %}
{% endmacro %}

{# The counts, with a zero for each class that never had a shown value, since that is evidence too. #}
{% macro _with_zeros(model, counts, shown) %}
(
    SELECT feature, value, class, sum(n) AS n
    FROM (
        SELECT feature, value, class, n FROM {{ counts }}
        UNION ALL
        SELECT feature, value, class, 0
        FROM {{ shown }}
        CROSS JOIN (
            {{ smoothing.classes(model)|indent(12) }}
        ) AS sqlnb_classes
    ) AS sqlnb_padded
    GROUP BY feature, value, class
)
{% endmacro %}

{# One row for each shown value, the most frequent first, and each of `slots`: feature, value, slot, n and evidence.
   Without smoothing a count of zero rules its class out, which no number shows, so it has no row. #}
{% macro by_value(model, features, counts, shown, slots) %}
{% set smoothed = features|map(attribute='alpha')|min > 0 %}
SELECT feature, value, slot, n, evidence
FROM (
    {{ importance.evidence(model, features, _with_zeros(model, counts, shown) if smoothed else counts)|indent }}
) AS sqlnb_evidence
JOIN (
    {{ smoothing.tallies(model, model.tallies_of(features))|indent }}
) AS sqlnb_tallies USING (tally)
JOIN {{ shown }} AS sqlnb_shown USING (feature, value)
WHERE slot IN ({{ slots|join }})
ORDER BY place
{% endmacro %}

{# One row for each of the gaussian `tallies` and each class in `keys`: feature, class, mean, standard deviation, and
   the density at `points` values of x from `low` in steps of `step`, which span three deviations of every class. #}
{% macro densities(model, tallies, keys, moments, points) %}
WITH sqlnb_normals AS (
    SELECT sqlnb_all.*, sqrt(0.5 / scale) AS deviation
    FROM (
        {{ weights.normals(weights.gaussians(model, moments))|indent(8) }}
    ) AS sqlnb_all
    JOIN (
        {{ smoothing.tallies(model, tallies)|indent(8) }}
    ) AS sqlnb_tallies USING (feature)
    WHERE class IN ({{ keys|map('literal')|join }})
),

sqlnb_spans AS (
    SELECT
        feature,
        min(mean - 3 * deviation) AS low,
        (max(mean + 3 * deviation) - min(mean - 3 * deviation)) / {{ points - 1 }} AS step
    FROM sqlnb_normals
    GROUP BY feature
)

SELECT
    feature,
    class,
    mean,
    deviation,
    low,
    step,
    {{ d.ordered_list(d.exp('constant - scale * power(low + (number - 1) * step - mean, 2)'|sql), 'number'|sql) }} AS densities
FROM sqlnb_normals
JOIN sqlnb_spans USING (feature)
CROSS JOIN (SELECT {{ d.unnest(d.count_to(points)) }} AS number) AS sqlnb_numbers
GROUP BY feature, class, mean, deviation, low, step
{% endmacro %}

{# The normal distribution of every gaussian feature in every class: feature, class, n, mean, variance.
   A class with no value takes the column's mean and variance. A variance is at least 1e-9 of the column's smallest
   that is not zero. A constant column has variance 0 throughout, and gives no evidence. #}
WITH sqlnb_means AS (
    SELECT
        feature,
        sum(n) AS total,
        sum(n * mean) / sum(n) AS overall_mean,
        min(CASE WHEN m2 > 0 THEN m2 / n END) AS smallest_variance,
        max(m2) = 0 AND max(mean) - min(mean) <= 1e-13 * max(abs(mean)) AS constant
    FROM {{ moments }}
    GROUP BY feature
),

sqlnb_columns AS (
    SELECT
        feature,
        overall_mean,
        smallest_variance,
        constant,
        sum(m2 + n * (mean - overall_mean) * (mean - overall_mean)) / total AS overall_variance
    FROM {{ moments }}
    JOIN sqlnb_means USING (feature)
    GROUP BY feature, overall_mean, smallest_variance, constant, total
)

SELECT
    feature,
    class,
    coalesce(n, 0) AS n,
    coalesce(mean, overall_mean) AS mean,
    CASE
        WHEN constant THEN 0
        ELSE greatest(coalesce(m2 / n, overall_variance), 1e-9 * coalesce(smallest_variance, overall_variance), 1e-100)
    END AS variance
FROM sqlnb_columns
CROSS JOIN (SELECT class FROM ({{ classes }}) AS sqlnb_listed) AS sqlnb_classes
LEFT JOIN {{ moments }} AS sqlnb_moments USING (feature, class)

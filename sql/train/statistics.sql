{# Small statements on tables of counts and moments. #}

{% macro no_counts(folded) %}
{{ d.values(dict(feature=d.text, value=d.text, class=d.text, n=d.double, **({'sqlnb_fold': 'INTEGER'|sql} if folded else {})), []) }}
{% endmacro %}

{% macro no_moments(folded) %}
{{ d.values(dict(feature=d.text, class=d.text, n=d.double, mean=d.double, m2=d.double, **({'sqlnb_fold': 'INTEGER'|sql} if folded else {})), []) }}
{% endmacro %}

{# For each tally: its values, the counts of those that are not NULL, and of those that were seen at most once. #}
{% macro sizes(statistics) %}
SELECT
    feature,
    count(*),
    sum(CASE WHEN value = {{ alphabet.NULL_KEY|literal }} THEN 0 ELSE total END),
    sum(CASE WHEN total <= 1 THEN total ELSE 0 END)
FROM (SELECT feature, value, sum(n) AS total FROM {{ statistics.counts }} GROUP BY feature, value) AS sqlnb_values
GROUP BY feature
UNION ALL
SELECT feature, 0, sum(n), 0 FROM {{ statistics.moments }} GROUP BY feature
{% endmacro %}

{# The counts of the named tallies only, from several tables. #}
{% macro gathered(tables, names) %}
{% for table in tables %}
SELECT feature, value, class, n FROM {{ table }} WHERE feature IN ({{ names|map('literal')|join }})
{% if not loop.last %}
UNION ALL
{% endif %}
{% endfor %}
{% endmacro %}

{# The counts without the rarest values of `tallies`. Values that are as frequent stay or go together. #}
{% macro pruned(counts, tallies) %}
WITH sqlnb_totals AS {{ d.once }}(
    SELECT feature, value, sum(n) AS total
    FROM {{ counts }}
    WHERE feature IN ({{ tallies|map(attribute='name')|map('literal')|join }})
    GROUP BY feature, value
),

sqlnb_cutoffs AS (
    SELECT feature, max(total) AS cutoff
    FROM (
        SELECT feature, total, sum(count(*)) OVER (PARTITION BY feature ORDER BY total DESC) AS size
        FROM sqlnb_totals
        GROUP BY feature, total
    ) AS sqlnb_sizes
    WHERE size > CASE feature{% for tally in tallies %} WHEN {{ tally.name|literal }} THEN {{ tally.limit }}{% endfor %} END
    GROUP BY feature
)

SELECT feature, value, class, n
FROM {{ counts }}
JOIN (
    SELECT feature, value FROM sqlnb_totals LEFT JOIN sqlnb_cutoffs USING (feature) WHERE total > coalesce(cutoff, 0)
) AS sqlnb_kept USING (feature, value)
UNION ALL
SELECT feature, value, class, n
FROM {{ counts }}
WHERE feature NOT IN ({{ tallies|map(attribute='name')|map('literal')|join }})
{% endmacro %}

{# For each of the named tallies, the rows that its value alone would classify rightly, when each is left out. #}
{% macro given_away(counts, names) %}
SELECT feature, sum(CASE WHEN most > 1 THEN most ELSE 0 END)
FROM (
    SELECT feature, max(n) AS most FROM {{ counts }} WHERE feature IN ({{ names|map('literal')|join }}) GROUP BY feature, value
) AS sqlnb_values
GROUP BY feature
{% endmacro %}

{% macro totals(counts) %}SELECT feature, sum(n) FROM {{ counts }} GROUP BY feature{% endmacro %}

{# n, mean and M2 (the sum of squared deviations) of each gaussian feature in each class, and sqlnb_fold if `rows`
   has folds. A class whose values are all equal gets exactly that mean and an M2 of 0, whatever the rounding. #}
{% import 'read/terms.sql' as terms %}
{% set groups = ['class'|sql] + (['sqlnb_fold'|sql] if rows.folded else []) %}
{% macro summary(x, suffix=''|sql) %}
count({{ x }}) AS n{{ suffix }}, avg({{ x }}) AS mean{{ suffix }}, var_pop({{ x }}) AS variance{{ suffix }}, min({{ x }}) AS low{{ suffix }}, max({{ x }}) AS high{{ suffix }}
{% endmacro %}
WITH sqlnb_rows AS {{ d.afresh }}(
    SELECT {{ rows.class_key }} AS class, *
    FROM (
        {{ rows.sql|indent(8) }}
    ) AS sqlnb_unkeyed
),

{% if rows.weighted %}
sqlnb_numbers AS {{ d.afresh }}(
    {{ terms.numbers(model, tallies, 'sqlnb_rows'|sql, groups + ['sqlnb_weight'|sql])|indent }} AND sqlnb_weight > 0
),

sqlnb_means AS (
    SELECT tally, {{ groups|join }}, sum(sqlnb_weight * x) / sum(sqlnb_weight) AS mean
    FROM sqlnb_numbers
    GROUP BY tally, {{ groups|join }}
),

sqlnb_summaries AS (
    SELECT
        tally, {{ groups|join }},
        sum(sqlnb_weight) AS n,
        mean,
        sum(sqlnb_weight * (x - mean) * (x - mean)) / sum(sqlnb_weight) AS variance,
        min(x) AS low,
        max(x) AS high
    FROM sqlnb_numbers
    JOIN sqlnb_means USING (tally, {{ groups|join }})
    GROUP BY tally, {{ groups|join }}, mean
)
{% elif stacked %}
sqlnb_summaries AS (
    SELECT tally, {{ groups|join }}, {{ summary('x'|sql) }}
    FROM (
        {{ terms.numbers(model, tallies, 'sqlnb_rows'|sql, groups)|indent(8) }}
    ) AS sqlnb_numbers
    GROUP BY tally, {{ groups|join }}
)
{% else %}
sqlnb_wide AS {{ d.once }}(
    SELECT
        {% for tally in tallies %}
        {{ summary('x_{}'|sql(loop.index), '_{}'|sql(loop.index)) }},
        {% endfor %}
        {{ groups|join }}
    FROM (
        SELECT
            {% for tally in tallies %}
            {{ terms.number(tally.parts[0]) }} AS x_{{ loop.index }},
            {% endfor %}
            {{ groups|join }}
        FROM sqlnb_rows
    ) AS sqlnb_numbers
    GROUP BY {{ groups|join }}
),

sqlnb_summaries AS (
    SELECT
        {{ groups|join }},
        {% for name in ['n', 'mean', 'variance', 'low', 'high'] %}
        CASE position{% for tally in tallies %} WHEN {{ loop.index }} THEN {{ name|sql }}_{{ loop.index }}{% endfor %} END AS {{ name|sql }},
        {% endfor %}
        tally
    FROM sqlnb_wide
    CROSS JOIN (VALUES {% for tally in tallies %}({{ loop.index }}, {{ model.tally_ids[tally.name] }}){% if not loop.last %}, {% endif %}{% endfor %}) AS sqlnb_tallies (position, tally)
)
{% endif %}

SELECT
    {{ d.element(d.texts(model.tallies|map(attribute='name')), 'tally + 1'|sql) }} AS feature,
    {{ groups|join }},
    {{ d.as_double('n'|sql) }} AS n,
    CASE WHEN low = high THEN low ELSE mean END AS mean,
    CASE WHEN low = high THEN 0 ELSE variance * n END AS m2
FROM sqlnb_summaries
WHERE CASE WHEN n > 0 THEN class END IS NOT NULL

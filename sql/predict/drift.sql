{# How a source's first rows differ from training. One row for each tally: the rows, those in which it is missing,
   and its values or tokens, with how many of them the model has never seen. #}
{% import 'model/smoothing.sql' as smoothing %}
{% import 'read/terms.sql' as terms %}
{% set absences = [] %}
{% for tally in tallies %}
{% set cell, input = terms.cell(tally.parts[0]), model.inputs[tally.parts[0].input] %}
{% set _ = absences.append(
    "coalesce({}, '') = ''"|sql(d.trim(cell)) if input.reading == 'string' else '{} IS NULL'|sql(terms.number(tally.parts[0]) if input.measured else cell)
) %}
{% endfor %}
{% set one = ['sqlnb_each'|sql] %}
WITH sqlnb_head AS {{ d.once }}(
    SELECT 1 AS sqlnb_each, sqlnb_inputs.*
    FROM (
        {{ inputs|indent(8) }}
    ) AS sqlnb_inputs
    LIMIT {{ limit }}
),

sqlnb_missing AS (
    SELECT item AS tally, count(*) AS row_count, {{ d.count_if('cell'|sql) }} AS missing
    FROM (
        {{ d.stack('sqlnb_head'|sql, one, model.ids_of(tallies), absences)|indent(8) }}
    ) AS sqlnb_stacked
    GROUP BY item
){% if stacks %},

sqlnb_terms AS {{ d.once }}(
    {% for stack in stacks %}
    SELECT tally, value, count(*) AS n
    FROM (
        {{ terms.terms(model, stack, 'sqlnb_head'|sql, one)|indent(8) }}
    ) AS sqlnb_each
    WHERE value <> {{ alphabet.NULL_KEY|literal }}
    GROUP BY tally, value
    {% if not loop.last %}
    UNION ALL
    {% endif %}
    {% endfor %}
),

sqlnb_unseen AS (
    SELECT tally, sum(n) AS terms, sum(CASE WHEN known IS NULL THEN n ELSE 0 END) AS unseen
    FROM sqlnb_terms
    LEFT JOIN (
        SELECT DISTINCT tally, value, TRUE AS known
        FROM (SELECT feature, value FROM {{ counts }}) AS sqlnb_counts
        JOIN (
            {{ smoothing.tallies(model, tallies)|indent(12) }}
        ) AS sqlnb_tallies USING (feature)
        JOIN sqlnb_terms USING (tally, value)
    ) AS sqlnb_known USING (tally, value)
    GROUP BY tally
)

SELECT tally, row_count, missing, coalesce(terms, 0), coalesce(unseen, 0)
FROM sqlnb_missing
LEFT JOIN sqlnb_unseen USING (tally)
{% else %}


SELECT tally, row_count, missing, 0, 0
FROM sqlnb_missing
{% endif %}

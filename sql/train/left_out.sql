{# The evidence that each of `features` (by position) gives each class for each row of the sample, from counts that
   the row is taken out of: sqlnb_row, position, slot, evidence. Class totals stay whole, or they would give the row's
   class away. Terms are rounded to a binary fraction, so that their sum does not depend on their order. #}
{% import 'model/formulas.sql' as formulas %}
{% import 'model/smoothing.sql' as smoothing %}
{% import 'model/weights.sql' as weights %}
{% import 'read/terms.sql' as terms %}
{% set carried = ['sqlnb_row'|sql, 'sqlnb_slot'|sql, 'sqlnb_unit'|sql] %}
{% set pairs = features|selectattr('formula', 'eq', 'pair')|list %}
{% set grain = (2.0 ** 24)|literal %}
{% set n, t = 'n'|sql, 't'|sql %}
{# With alpha 0, a class that is ruled out counts as very unlikely. #}
{% macro softened(log, zeros) %}{{ log }}{% if 'zeros' in measures %} - 20 * {{ zeros }}{% endif %}{% endmacro %}
WITH {{ weights.sparse(model, features, measures, smoothing.cells(model, model.tallies_of(features), counts)) }},

sqlnb_terms AS {{ d.once }}(
    {% for stack in stacks %}
    SELECT
        {{ carried|join }},
        tally,
        value,
        {{ d.as_double('times'|sql) }} AS times,
        {% if stack[0].form == 'matrix' %}times * {% endif %}sqlnb_unit AS removed
    FROM (
        {{ terms.terms(model, stack, sample, carried)|indent(8) }}
    ) AS sqlnb_each
    {% if not loop.last %}
    UNION ALL
    {% endif %}
    {% endfor %}
),

sqlnb_known AS {{ d.once }}(
    SELECT sqlnb_terms.*, scope, t FROM sqlnb_terms JOIN sqlnb_values USING (tally, value) WHERE t - removed > 1e-9 * t
),

sqlnb_reduced AS (
    SELECT
        sqlnb_row, position, slot, times, formula, alpha, vocabulary, total, class_total,
        {% if model.tallies_of(features)|selectattr('counts_rows')|list %}
        class_rows,
        {% endif %}
        {% for suffix in [''] + (['_1', '_2'] if pairs else []) %}
        greatest(coalesce(n{{ suffix|sql }}, 0) - CASE WHEN slot = sqlnb_slot THEN removed ELSE 0 END, 0) AS n{{ suffix|sql }},
        t{{ suffix|sql }} - removed AS t{{ suffix|sql }}{% if not loop.last %},{% endif %}

        {% endfor %}
    FROM {{ smoothing.grid(features, 'sqlnb_known'|sql)|indent }}
)

SELECT sqlnb_row, position, slot, sum(floor(evidence * {{ grain }} + 0.5)) / {{ grain }} AS evidence
FROM (
    SELECT
        sqlnb_row,
        position,
        slot,
        times * ({{ softened(formulas.evidence(features, 'log', n, t), formulas.evidence(features, 'zeros', n, t))|indent(8) }}) AS evidence
    FROM sqlnb_reduced
    {% if features|selectattr('formula', 'eq', 'bernoulli')|list %}
    UNION ALL
    SELECT sqlnb_row, position, slot, {{ softened('log'|sql, 'zeros'|sql) }}
    FROM sqlnb_known
    JOIN sqlnb_deltas USING (tally, scope, value)
    JOIN (SELECT tally, slot, position FROM sqlnb_contexts) AS sqlnb_positions USING (tally, slot)
    WHERE scope = 'rows'
    {% endif %}
) AS sqlnb_evidence
GROUP BY sqlnb_row, position, slot

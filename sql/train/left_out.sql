{# The evidence that each of `features` (by position) gives each of `slots` for each row of the sample, from counts
   that the row is taken out of: sqlnb_row, position, and a column for each slot; if `pooled`, their sum at position 0.
   Class totals stay whole, or they would give the row's class away.
   Terms are rounded to a binary fraction, so that their sum does not depend on their order. #}
{% import 'model/formulas.sql' as formulas %}
{% import 'model/smoothing.sql' as smoothing %}
{% import 'model/weights.sql' as weights %}
{% import 'read/terms.sql' as terms %}
{% set carried = ['sqlnb_row'|sql, 'sqlnb_slot'|sql, 'sqlnb_unit'|sql] %}
{% set pairs = features|selectattr('formula', 'eq', 'pair')|list %}
{% set grain = (2.0 ** 24)|literal %}
{% set t = 't'|sql %}
{% set bernoulli = features|selectattr('formula', 'eq', 'bernoulli')|list %}
{% set parts = ['_1'|sql, '_2'|sql] if pairs else [] %}
{% macro by_slot(name) %}
{% for slot in slots %}{{ d.sum_if(name, 'slot = {}'|sql(slot)) }} AS {{ name }}_{{ slot }}{% if not loop.last %}, {% endif %}{% endfor %}
{% endmacro %}
{% set cells = smoothing.cells(model, model.tallies_of(features), counts) %}
WITH {{ weights.sparse(model, features, measures, cells) if bernoulli else smoothing.smoothing(model, features, cells) }},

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

sqlnb_wide_cells AS (
    SELECT tally, value, {{ by_slot('n'|sql) }}
    FROM sqlnb_cells
    JOIN (SELECT DISTINCT tally, value FROM sqlnb_known) AS sqlnb_used USING (tally, value)
    GROUP BY tally, value
),

sqlnb_wide_contexts AS (
    SELECT tally, scope, position, formula, alpha, vocabulary, total, {{ by_slot('class_total'|sql) }}{% if bernoulli %}, {{ by_slot('class_rows'|sql) }}{% endif %}

    FROM sqlnb_contexts
    GROUP BY tally, scope, position, formula, alpha, vocabulary, total
),

sqlnb_reduced AS (
    SELECT
        {% for part in [''|sql] + parts %}
        {% for slot in slots %}
        greatest(coalesce(n{{ part }}_{{ slot }}, 0) - removed * CAST(sqlnb_slot = {{ slot }} AS INTEGER), 0) AS n{{ part }}_{{ slot }},
        {% endfor %}
        t{{ part }} - removed AS t{{ part }},
        {% endfor %}
        sqlnb_row, tally, scope, times
    FROM sqlnb_known
    JOIN sqlnb_wide_cells USING (tally, value)
    {% if pairs %}
    LEFT JOIN (
        SELECT tally, value, min(t_1) AS t_1, min(t_2) AS t_2, {{ by_slot('n_1'|sql) }}, {{ by_slot('n_2'|sql) }}
        FROM sqlnb_margins
        GROUP BY tally, value
    ) AS sqlnb_wide_margins USING (tally, value)
    {% endif %}
)

SELECT
    sqlnb_row,
    {{ 0 if pooled else 'position'|sql }} AS position
    {%- for slot in slots %},
    sum(floor(evidence_{{ slot }} * {{ grain }} + {{ 0.5|literal }})) / {{ grain }} AS evidence_{{ slot }}
    {%- endfor %}

FROM (
    SELECT
        {% for slot in slots %}
        {% set n, k = 'n_{}'|sql(slot), '_{}'|sql(slot) %}
        times * ({{ formulas.softened(measures, formulas.evidence(features, 'log', n, t, k), formulas.evidence(features, 'zeros', n, t, k))|indent(8) }}) AS evidence_{{ slot }},
        {% endfor %}
        sqlnb_row,
        position
    FROM sqlnb_reduced
    JOIN sqlnb_wide_contexts USING (tally, scope)
    {% if bernoulli %}
    UNION ALL
    SELECT {% for slot in slots %}CASE WHEN slot = {{ slot }} THEN {{ formulas.softened(measures) }} ELSE 0 END, {% endfor %}sqlnb_row, position
    FROM sqlnb_known
    JOIN sqlnb_deltas USING (tally, scope, value)
    JOIN (SELECT tally, position FROM sqlnb_wide_contexts) AS sqlnb_positions USING (tally)
    WHERE scope = 'rows'
    {% endif %}
) AS sqlnb_evidence
GROUP BY sqlnb_row{% if not pooled %}, position{% endif %}

{# What a value adds to each class's score, summed over the features that weigh its tally. `measures` is log, and
   with alpha 0 also zeros (see model/formulas.sql). #}

{% import 'model/formulas.sql' as formulas %}
{% import 'model/smoothing.sql' as smoothing %}

{% macro _weighed(features, measure, n) %}
{% if measure == 'log' %}weight * {% endif %}{{ formulas.evidence(features, measure, n, 't'|sql) }}
{% endmacro %}

{# Values of one profile have the same evidence in the classes that never had them. #}
{% macro _profile(features) %}
{% if features|rejectattr('formula', 'in', formulas.ignoring_t)|list %}t{% else %}0{% endif %}
{% endmacro %}

{# The sparse form, whose size follows the counts and not values times classes. After the CTEs of smoothing():
   sqlnb_baselines  tally, scope, profile, slot: the evidence of a count of zero
   sqlnb_deltas     tally, scope, profile, value, slot: what a value's own count adds to that #}
{% macro sparse(model, features, measures, cells) %}
{% set singles = features|rejectattr('formula', 'eq', 'pair')|list %}
{% set pairs = features|selectattr('formula', 'eq', 'pair')|list %}
{% set zero, n = '0'|sql, 'n'|sql %}
{% set branches = [] %}
{% if singles %}
{% set branch %}
SELECT
    {% for measure in measures %}
    {{ _weighed(singles, measure, n)|indent }}
        - {{ _weighed(singles, measure, zero)|indent(8) }} AS {{ measure|sql }},
    {% endfor %}
    tally, scope, {{ _profile(features) }} AS profile, value, slot
FROM sqlnb_cells
{% if _profile(features) == 't' %}
JOIN sqlnb_values USING (tally, scope, value)
{% endif %}
JOIN sqlnb_contexts USING (tally, scope, slot)
WHERE formula <> 'pair'
{% endset %}
{% set _ = branches.append(branch) %}
{% endif %}
{% if pairs %}
{% set branch %}
SELECT
    {% for measure in measures %}
    {{ _weighed(pairs, measure, 'coalesce(n, 0)'|sql)|indent }} AS {{ measure|sql }},
    {% endfor %}
    tally, scope, t AS profile, value, slot
FROM {{ smoothing.grid(pairs) }}
WHERE formula = 'pair'
{% endset %}
{% set _ = branches.append(branch) %}
{% endif %}
{% if model.fixed_values(model.tallies_of(features)) %}
{% set branch %}
SELECT {% for measure in measures %}0, {% endfor %}tally, scope, 0, value, 0 FROM sqlnb_values WHERE t = 0
{% endset %}
{% set _ = branches.append(branch) %}
{% endif %}
{% if features|selectattr('formula', 'eq', 'bernoulli')|list %}
{% set branch %}
SELECT
    {% for measure in measures %}
    {% if measure == 'log' %}weight * {% endif %}(
        vocabulary * {{ formulas.absence(measure, zero) }}
        + sum({{ formulas.absence(measure, 'coalesce(n, 0)'|sql) }} - {{ formulas.absence(measure, zero) }})
    ),
    {% endfor %}
    tally, 'rows', 0, {{ alphabet.ROW_TOKEN|literal }}, slot
FROM sqlnb_contexts
LEFT JOIN sqlnb_cells USING (tally, scope, slot)
WHERE formula = 'bernoulli'
GROUP BY tally, slot, weight, alpha, vocabulary, class_rows
{% endset %}
{% set _ = branches.append(branch) %}
{% endif %}
{{ smoothing.smoothing(model, features, cells) }},

sqlnb_baselines AS (
    SELECT
        {% for measure in measures %}
        sum({{ _weighed(singles, measure, zero)|indent(8) if singles else zero }}) AS {{ measure|sql }},
        {% endfor %}
        tally, scope, profile, slot
    FROM (SELECT DISTINCT tally, scope, {{ _profile(features) }} AS profile, {{ _profile(features) }} AS t FROM sqlnb_values) AS sqlnb_profiles
    JOIN sqlnb_contexts USING (tally, scope)
    WHERE formula <> 'pair'
    GROUP BY tally, scope, profile, slot
),

sqlnb_deltas AS (
    {{ branches|join('\n\nUNION ALL\n\n')|indent }}
)
{% endmacro %}

{# A column <measure>_<k> for each of `width` values of `place`. #}
{% macro _pivoted(measures, relation, keys, place, width) %}
SELECT
    {% for measure in measures %}
    {% for k in range(width) %}
    coalesce({{ d.sum_if(measure|sql, '{} = {}'|sql(place|sql, k)) }}, 0) AS {{ measure|sql }}_{{ k }},
    {% endfor %}
    {% endfor %}
    {{ keys|sql }}
FROM {{ relation|sql }}
GROUP BY {{ keys|sql }}
{% endmacro %}

{# The wide form, after the CTEs of sparse(): tally, value, and a column <measure>_<slot> for each class. #}
{% macro _wide(model, measures) %}
SELECT
    tally,
    value
    {%- for measure in measures %}
    {% for slot in range(model.classes|length) %}
    {% set column = '{}_{}'|sql(measure|sql, slot) %},
    coalesce(baseline.{{ column }}, 0) + delta.{{ column }} AS {{ column }}
    {%- endfor %}
    {% endfor %}

FROM (
    {{ _pivoted(measures, 'sqlnb_deltas', 'tally, scope, profile, value', 'slot', model.classes|length)|indent }}
) AS delta
LEFT JOIN (
    {{ _pivoted(measures, 'sqlnb_baselines', 'tally, scope, profile', 'slot', model.classes|length)|indent }}
) AS baseline USING (tally, scope, profile)
{% endmacro %}

{% set block_size = 25 %}
{% macro block_of(slot) %}{{ slot }} - {{ slot }} % {{ block_size }}{% endmacro %}

{# The blocked form, which stays sparse: tally, scope, profile, value, block (its first slot), and <measure>_<k> for
   the slot block + k. A baseline has NULL for its value. #}
{% macro _blocked(measures) %}
{% set columns = (measures + ['tally', 'scope', 'profile'])|map('sql')|join %}
{% set placed = '{} AS block, slot % {} AS place'|sql(block_of('slot'|sql), block_size) %}
{% set cells %}
(
    SELECT {{ columns }}, value, {{ placed }} FROM sqlnb_deltas
    UNION ALL
    SELECT {{ columns }}, NULL, {{ placed }} FROM sqlnb_baselines
) AS sqlnb_placed
{% endset %}
{{ _pivoted(measures, cells, 'tally, scope, profile, value, block', 'place', block_size) }}
{% endmacro %}

{# The form that a shape of sqlnb/shapes.py joins with, after the CTEs of sparse(). #}
{% macro shaped(model, measures, shape) %}{{ _blocked(measures) if shape == 'long' else _wide(model, measures) }}{% endmacro %}

{# The same as a query of its own, on a table of counts. #}
{% macro of_counts(model, features, measures, counts, shape='wide') %}
WITH {{ sparse(model, features, measures, smoothing.cells(model, model.tallies_of(features), counts)) }}

{{ shaped(model, measures, shape) }}
{% endmacro %}

{# ln of the normal density is constant - scale * (x - mean)^2. One row for each gaussian feature and class. #}
{% macro normals(gaussians) %}
SELECT feature, class, mean, 0.5 / variance AS scale, -0.5 * ln(2 * pi() * variance) AS constant
FROM (
    {{ gaussians|indent }}
) AS sqlnb_gaussians
WHERE variance > 0
{% endmacro %}

{% macro gaussians(model, moments) %}
{% set classes = smoothing.classes(model) %}
{% include 'model/gaussians.sql' %}
{% endmacro %}

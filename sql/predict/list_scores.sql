{# The scores of the long shape: a list with an item for each class, so that the SQL does not grow with them.
   It has the macros of predict/column_scores.sql. #}

{% import 'model/weights.sql' as weights %}
{% import 'predict/normals.sql' as normals %}
{% import 'predict/parts.sql' as parts %}
{% import 'read/terms.sql' as terms %}

{% set item = 'item'|sql %}

{% macro _each_class(card, expression) %}{{ d.transform(d.count_to(card.slots|length), expression) }}{% endmacro %}

{% macro _lists(card) %}
{% for measure in card.measures %}{{ d.ordered_list(measure|sql, 'slot'|sql) }} AS {{ measure|sql }}{% if not loop.last %}, {% endif %}{% endfor %}
{% endmacro %}

{# sqlnb_row, and a list for each measure. A known term adds its profile's baseline to every class, and its delta to
   the classes that had it. #}
{% macro sums(card, stack) %}
WITH sqlnb_known AS {{ d.once }}(
    SELECT sqlnb_row, tally, scope, {{ weights.profile(card.features) }} AS profile, value, times
    FROM (
        {{ terms.terms(card.model, stack, d.fanning_out('sqlnb_inputs'|sql), ['sqlnb_row'|sql], loose=true)|indent(8) }}
    ) AS sqlnb_terms
    JOIN sqlnb_values USING (tally, value)
),

sqlnb_by_slot AS (
    SELECT {% for measure in card.measures %}sum(times * {{ measure|sql }}) AS {{ measure|sql }}, {% endfor %}sqlnb_row, slot
    FROM (
        SELECT sqlnb_row, slot, times, {{ card.measures|map('sql')|join }}
        FROM (
            SELECT sqlnb_row, tally, scope, profile, sum(times) AS times
            FROM sqlnb_known
            GROUP BY sqlnb_row, tally, scope, profile
        ) AS sqlnb_profiles
        JOIN sqlnb_baselines USING (tally, scope, profile)
        UNION ALL
        SELECT sqlnb_row, slot, times, {{ card.measures|map('sql')|join }}
        FROM sqlnb_known
        JOIN sqlnb_deltas USING (tally, value)
    ) AS sqlnb_evidence
    GROUP BY sqlnb_row, slot
)

SELECT sqlnb_row, {{ _lists(card) }}
FROM sqlnb_by_slot
GROUP BY sqlnb_row
{% endmacro %}

{# For one keyed tally: value, and a list for each measure. #}
{% macro joined_weights(card, id) %}
SELECT
    {% for measure in card.measures %}
    {{ _each_class(card, 'coalesce({}, 0) + coalesce({}, 0)'|sql(
        d.element('baseline.{}'|sql(measure|sql), item), d.element('delta.{}'|sql(measure|sql), d.position('positions'|sql, item))
    )) }} AS {{ measure|sql }},
    {% endfor %}
    value
FROM (
    SELECT profile, value, {{ d.ordered_list('CAST(slot + 1 AS {})'|sql(d.position_type), 'slot'|sql) }} AS positions, {{ _lists(card) }}
    FROM sqlnb_deltas
    WHERE {{ d.leaving_many('tally = {}'|sql(id)) }}
    GROUP BY profile, value
) AS delta
LEFT JOIN (
    SELECT profile, {{ _lists(card) }} FROM sqlnb_baselines WHERE {{ d.leaving_many('tally = {}'|sql(id)) }} GROUP BY profile
) AS baseline USING (profile)
{% endmacro %}

{# The lists of literals that `totals` reads, as columns: inside a lambda, DuckDB would build them again and again. #}
{% macro constants(query) %}
{% set card = query.card %}
{{ d.doubles(card.bases) }} AS sqlnb_bases,
{% if 'zeros' in card.measures %}
{{ d.doubles(card.log_priors) }} AS sqlnb_log_priors,
{% endif %}
{% if query.multiplies_out %}
{{ d.lists_of_doubles(card.coefficients) }} AS sqlnb_coefficients,
{% endif %}
{% for normal in card.normals if not query.multiplies_out or none in card.coefficients %}
{% for name in normals.numbers %}
{{ d.doubles(normal[name]) }} AS {{ normals.x(normal) }}_{{ name }},
{% endfor %}
{% endfor %}
{% endmacro %}

{% macro _written_out(card) %}
{% set densities = [] %}
{% for normal in card.normals %}
{% set density %}{% call(name) normals.term(normal) %}{{ d.element('{}_{}'|sql(normals.x(normal), name), item) }}{% endcall %}{% endset %}
{% set _ = densities.append(density) %}
{% endfor %}
{{ parts.total(densities) }}
{% endmacro %}

{% macro _gaussians(query) %}
{% set product = normals.inner_product(d.element('sqlnb_coefficients'|sql, item)) %}
{% if not query.multiplies_out %}{{ _written_out(query.card) }}
{% elif none in query.card.coefficients %}coalesce({{ product }}, {{ _written_out(query.card) }})
{% else %}{{ product }}
{% endif %}
{% endmacro %}

{% macro totals(query, measure, name) %}
{% set card = query.card %}
{% set addends = [d.element('sqlnb_bases'|sql, item) if measure == 'log' else 0.0|literal] %}
{% for alias in card.joined_aliases + card.sum_aliases %}
{% set _ = addends.append('coalesce({}, 0)'|sql(d.element('{}.{}'|sql(alias|sql, measure|sql), item))) %}
{% endfor %}
{% if card.normals and measure == 'log' %}{% set _ = addends.append(_gaussians(query)) %}{% endif %}
{{ _each_class(card, parts.total(addends))|indent }} AS sqlnb_{{ name }}_list,
{% endmacro %}

{% macro least_zeros(card) %}-{{ d.list_max(d.transform('sqlnb_zeros_list'|sql, '-item'|sql)) }}{% endmacro %}

{% macro ruled(card) %}
{{ _each_class(card, caller(d.element('sqlnb_log_priors'|sql, item), d.element('sqlnb_zeros_list'|sql, item), d.element('sqlnb_log_list'|sql, item))) }} AS sqlnb_score_list,
{% endmacro %}

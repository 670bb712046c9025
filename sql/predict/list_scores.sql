{# The scores of the long shape: a list with an item for each class, so that the SQL does not grow with them.
   It has the macros of predict/column_scores.sql. #}

{% import 'model/weights.sql' as weights %}
{% import 'predict/normals.sql' as normals %}
{% import 'predict/parts.sql' as parts %}
{% import 'read/terms.sql' as terms %}

{% set item = 'item'|sql %}

{% macro _each_class(card, expression) %}{{ d.transform(d.count_to(card.slots|length), expression) }}{% endmacro %}

{% macro baselines() %}(SELECT * FROM sqlnb_weights WHERE {{ d.leaving_many('value IS NULL'|sql) }}){% endmacro %}

{# A list of `pattern` filled with each column of a block. #}
{% macro block_list(measure, pattern) %}
{% set items = [] %}
{% for k in range(weights.block_size) %}{% set _ = items.append(pattern|sql('{}_{}'|sql(measure|sql, k))) %}{% endfor %}
{{ d.list(items) }}
{% endmacro %}

{% macro _block_columns(card) %}
{% for measure in card.measures %}{% for k in range(weights.block_size) %}{{ measure|sql }}_{{ k }}, {% endfor %}{% endfor %}block
{% endmacro %}

{% macro _block_lists(card, pattern) %}
{% for measure in card.measures %}{{ block_list(measure, pattern) }} AS {{ measure|sql }}, {% endfor %}block
{% endmacro %}

{% macro _whole_lists(card) %}
{% for measure in card.measures %}{{ d.flatten(d.ordered_list(measure|sql, 'block'|sql)) }} AS {{ measure|sql }}{% if not loop.last %}, {% endif %}{% endfor %}
{% endmacro %}

{# sqlnb_row, and a list for each measure. A known term adds its profile's baseline to every class, and its delta to
   the blocks of classes that had it. #}
{% macro sums(card, stack) %}
WITH sqlnb_known AS {{ d.once }}(
    SELECT sqlnb_row, tally, scope, profile, value, times
    FROM (
        {{ terms.terms(card.model, stack, d.fanning_out('sqlnb_inputs'|sql), ['sqlnb_row'|sql], loose=true)|indent(8) }}
    ) AS sqlnb_terms
    JOIN sqlnb_lexicon USING (tally, value)
),

sqlnb_by_block AS (
    SELECT sqlnb_row, {{ _block_lists(card, 'sum(times * {})') }}
    FROM (
        SELECT sqlnb_row, times, {{ _block_columns(card) }}
        FROM (
            SELECT sqlnb_row, tally, scope, profile, sum(times) AS times
            FROM sqlnb_known
            GROUP BY sqlnb_row, tally, scope, profile
        ) AS sqlnb_profiles
        JOIN {{ baselines() }} AS baseline USING (tally, scope, profile)
        UNION ALL
        SELECT sqlnb_row, times, {{ _block_columns(card) }}
        FROM sqlnb_known
        JOIN sqlnb_weights USING (tally, value)
    ) AS sqlnb_evidence
    GROUP BY sqlnb_row, block
)

SELECT sqlnb_row, {{ _whole_lists(card) }}
FROM sqlnb_by_block
GROUP BY sqlnb_row
{% endmacro %}

{# For one keyed tally: value, and a list for each measure. #}
{% macro joined_weights(card, id) %}
SELECT value, {{ _whole_lists(card) }}
FROM (
    SELECT value, {{ _block_lists(card, 'sum({})') }}
    FROM (
        SELECT sqlnb_lexicon.value, {{ _block_columns(card) }}
        FROM sqlnb_lexicon
        JOIN {{ baselines() }} AS baseline USING (tally, scope, profile)
        WHERE {{ d.leaving_many('tally = {}'|sql(id)) }}
        UNION ALL
        SELECT value, {{ _block_columns(card) }} FROM sqlnb_weights WHERE {{ d.leaving_many('tally = {} AND value IS NOT NULL'|sql(id)) }}
    ) AS sqlnb_evidence
    GROUP BY value, block
) AS sqlnb_by_block
GROUP BY value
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
{% for normal in card.normals if not query.multiplies_out or [] in card.coefficients %}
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
{% set coefficients = d.element('sqlnb_coefficients'|sql, item) %}
{% if not query.multiplies_out %}
{{ _written_out(query.card) }}
{% elif [] in query.card.coefficients %}
CASE WHEN {{ d.size(coefficients) }} > 0 THEN {{ normals.inner_product(coefficients) }} ELSE {{ _written_out(query.card) }} END
{% else %}
{{ normals.inner_product(coefficients) }}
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

{# What gaussian tallies add to a score: ln of the normal density is constant - scale * (x - mean)^2. #}

{% import 'read/terms.sql' as terms %}
{% import 'read/values.sql' as values %}

{% set numbers = ['means'|sql, 'scales'|sql, 'constants'|sql] %}

{% macro log_density(x, mean, scale, constant) %}{{ constant }} - {{ scale }} * (({{ x }} - {{ mean }}) * ({{ x }} - {{ mean }})){% endmacro %}

{% macro x(normal) %}sqlnb_x_{{ normal.tally.parts[0].input }}{% endmacro %}

{% macro has(normal) %}sqlnb_has_{{ normal.tally.parts[0].input }}{% endmacro %}

{# A missing number becomes 0, with 0 for `has`: multiplying by that is quicker than a coalesce for every class. #}
{% macro columns(normal) %}
{% set cell = terms.cell(normal.tally.parts[0]) %}
{{ values.finite(cell, 0) }} AS {{ x(normal) }},
CASE WHEN {{ values.is_finite(cell) }} THEN {{ 1.0|literal }} ELSE 0 END AS {{ has(normal) }}
{% endmacro %}

{# The caller gives the class's item of each of the normal's `numbers`. #}
{% macro term(normal) %}
{{ has(normal) }} * ({{ log_density(x(normal), caller(numbers[0]), caller(numbers[1]), caller(numbers[2])) }})
{% endmacro %}

{# ---- Multiplied out, all of a class's terms are one inner product, which is several times as fast. ---- #}

{# With z = x - centre: z^2, z and 1 for each tally, or zeros where x is missing. #}
{% macro powers(card) %}
{% set items = [] %}
{% for normal in card.normals %}
{% set z = '({} * ({} - {}))'|sql(has(normal), x(normal), normal.centre|literal) %}
{% set _ = items.append('{0} * {0}, {0}, {1}'|sql(z, has(normal))) %}
{% endfor %}
[
    {{ items|join(',\n')|indent }}
] AS sqlnb_powers
{% endmacro %}

{% macro inner_product(coefficients) %}list_inner_product(sqlnb_powers, {{ coefficients }}){% endmacro %}

{# ---- Many tallies are stacked, and meet their numbers in a join. ---- #}

{# One row for each normal: its tally, and lists by slot of the mean, scale and constant. #}
{% macro table(card) %}
{% set rows = [] %}
{% for normal in card.normals %}
{% set _ = rows.append((card.model.tally_ids[normal.tally.name], normal.means, normal.scales, normal.constants)) %}
{% endfor %}
{{ d.values({'tally': 'INTEGER'|sql, 'means': d.double_list, 'scales': d.double_list, 'constants': d.double_list}, rows) }}
{% endmacro %}

{# sqlnb_row, and log_<slot> for each slot. #}
{% macro sums(card) %}
WITH sqlnb_columns AS {{ d.once }}(
    SELECT
        {% for slot in card.slots %}
        {% for name in ['mean'|sql, 'scale'|sql, 'constant'|sql] %}{{ d.element('{}s'|sql(name), slot + 1) }} AS {{ name }}_{{ slot }},{% if not loop.last %} {% endif %}{% endfor %}

        {% endfor %}
        tally
    FROM sqlnb_normals
)

SELECT {{ d.broadcast(['sqlnb_columns']) }}
    {% for slot in card.slots %}
    sum({{ log_density('x'|sql, 'mean_{}'|sql(slot), 'scale_{}'|sql(slot), 'constant_{}'|sql(slot)) }}) AS log_{{ slot }},
    {% endfor %}
    sqlnb_row
FROM (
    {{ terms.numbers(card.model, card.normals|map(attribute='tally')|list, d.fanning_out('sqlnb_inputs'|sql), ['sqlnb_row'|sql])|indent }}
) AS sqlnb_numbers
JOIN sqlnb_columns USING (tally)
GROUP BY sqlnb_row
{% endmacro %}

{# The sample that bins, pairs and weights are chosen on. Whether a row is in it depends on a hash of its values, so
   neither the order of the rows nor the unit of a column changes it. #}

{% import 'read/terms.sql' as terms %}
{% import 'read/values.sql' as values %}

{# The lowest and the highest value of each of the `measured` inputs. #}
{% macro extremes(rows, measured) %}
SELECT {% for id in measured %}min({{ terms.number({'input': id}) }}), max({{ terms.number({'input': id}) }}){% if not loop.last %}, {% endif %}{% endfor %}

FROM (
    {{ rows.sql|indent }}
) AS sqlnb_rows
{% endmacro %}

{# The inputs, with sqlnb_row (from 1), sqlnb_slot, sqlnb_draw (the hash), sqlnb_copies (how
   many rows of the sample it stands for) and sqlnb_unit (what leaving it out takes from the counts).
   By slot, `odds` is the chance that a row of weight 1 is picked, and `rates` the share of the class's weight that the
   sample has. `hashed` maps the inputs to hash to their lowest value and range, if they are measured.
   Equal rows are in or out together; where there are many, `grouped` first makes them one heavier row. #}
{% macro sample(model, rows, hashed, odds, rates, grouped) %}
{% set cells, keys = [], ['sqlnb_slot'|sql] %}
{% for input in model.inputs %}{% set _ = cells.append('sqlnb_in_{}'|sql(loop.index0)) %}{% endfor %}
{% for id, extent in hashed.items() %}
{% set _ = keys.append(
    'CAST(1 + ({} - {}) / {} AS REAL)'|sql(values.finite(cells[id]), extent[0]|literal, extent[1]|literal) if extent else terms.part_key(model, {'counts_null': model.inputs[id].reading != 'list'}, {'input': id, 'edges': none}, cells[id])
) %}
{% endfor %}
{% set chance = d.element(d.doubles(odds), 'sqlnb_slot + 1'|sql) %}
WITH sqlnb_slotted AS (
    SELECT
        {{ cells|join }},
        {{ d.position(d.texts(model.class_keys), rows.class_key) }} - 1 AS sqlnb_slot,
        {{ 'sqlnb_weight'|sql if rows.weighted else 1.0|literal }} AS sqlnb_weight
    FROM (
        {{ rows.sql|indent(8) }}
    ) AS sqlnb_rows
),

sqlnb_hashed AS (
    SELECT *, {{ d.hash(keys) }} / {{ (2.0 ** 53)|literal }} AS sqlnb_draw
    FROM {% if grouped %}(
        SELECT {% for cell in cells %}{{ values.finite(cell) if model.inputs[loop.index0].measured else values.cleaned(model.inputs[loop.index0], cell) }} AS {{ cell }}, {% endfor %}sqlnb_slot, sum(sqlnb_weight) AS sqlnb_weight
        FROM sqlnb_slotted
        GROUP BY {{ range(1, cells|length + 2)|join }}
    ) AS {% endif %}sqlnb_slotted
    {{- d.fence }}
)

SELECT
    {{ cells|join }},
    sqlnb_slot,
    sqlnb_draw,
    row_number() OVER (ORDER BY sqlnb_draw, sqlnb_weight) AS sqlnb_row,
    greatest(sqlnb_weight, 1 / {{ chance }}) * {{ d.element(d.doubles(rates), 'sqlnb_slot + 1'|sql) }} AS sqlnb_copies,
    least(sqlnb_weight, 1) AS sqlnb_unit
FROM sqlnb_hashed
WHERE sqlnb_draw < sqlnb_weight * {{ chance }}
{% endmacro %}

{% macro members(sample) %}SELECT sqlnb_slot, sqlnb_copies, sqlnb_draw FROM {{ sample }} ORDER BY sqlnb_row{% endmacro %}

{# The first rows of each class: those up to its entry in `last_rows`. #}
{% macro part(sample, last_rows) %}
(SELECT * FROM {{ sample }} WHERE sqlnb_row <= {{ d.element(d.doubles(last_rows), 'sqlnb_slot + 1'|sql) }}) AS sqlnb_sample
{% endmacro %}

{# How much of the sample has each value in each class: tally, x, slot, n. A category's x is a hash of its key. #}
{% macro histograms(model, categorical, binned, sample) %}
{% set carried = ['sqlnb_slot'|sql, 'sqlnb_copies'|sql] %}
SELECT tally, x, sqlnb_slot AS slot, sum(sqlnb_copies) AS n
FROM (
    {% if categorical %}
    SELECT {{ carried|join }}, tally, {{ d.as_double(d.hash(['value'|sql])) }} AS x
    FROM (
        {{ terms.terms(model, categorical, sample, carried)|indent(8) }}
    ) AS sqlnb_terms
    {% endif %}
    {% if categorical and binned %}
    UNION ALL
    {% endif %}
    {% if binned %}
    SELECT {{ carried|join }}, item AS tally, x
    FROM (
        {{ terms.stacked_numbers(sample, carried, model.ids_of(binned), binned|map(attribute='parts.0'))|indent(8) }}
    ) AS sqlnb_stacked
    {% endif %}
) AS sqlnb_cells
GROUP BY 1, 2, 3
ORDER BY 1, 2 NULLS LAST, 3
{% endmacro %}

{# For each of `tallies` in turn and each row of the sample, a number for its value. #}
{% macro codes(model, tallies, sample) %}
SELECT {{ d.as_double(d.hash(['value'|sql])) }} AS code
FROM (
    {{ terms.terms(model, tallies, sample, ['sqlnb_row'|sql])|indent }}
) AS sqlnb_terms
ORDER BY tally, sqlnb_row
{% endmacro %}

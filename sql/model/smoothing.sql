{# The CTEs that put each count beside all that model/formulas.sql needs. A class is its slot, and a tally its number. #}

{% import 'read/tokens.sql' as tokens %}

{% set integer = 'INTEGER'|sql %}

{% macro classes(model) %}
{% set rows = [] %}
{% for key in model.class_keys %}{% set _ = rows.append((loop.index0, key)) %}{% endfor %}
{{ d.values({'slot': integer, 'class': d.text}, rows) }}
{% endmacro %}

{% macro tallies(model, chosen) %}
{% set rows = [] %}
{% for tally in chosen %}{% set _ = rows.append((model.tally_ids[tally.name], tally.name)) %}{% endfor %}
{{ d.values({'tally': integer, 'feature': d.text}, rows) }}
{% endmacro %}

{# tally, value, slot and n for the `chosen` tallies, from a table of counts. #}
{% macro cells(model, chosen, counts) %}
SELECT {{ d.broadcast(['sqlnb_tallies', 'sqlnb_classes']) }}tally, value, slot, n
FROM {{ counts }} AS sqlnb_counts
JOIN (
    {{ tallies(model, chosen)|indent }}
) AS sqlnb_tallies USING (feature)
JOIN (
    {{ classes(model)|indent }}
) AS sqlnb_classes USING (class)
{% endmacro %}

{% macro _scope(model, chosen) %}
{% set counting_rows = chosen|selectattr('counts_rows')|list %}
{% set marked = chosen|selectattr('marks_ends')|list %}
{% if counting_rows or marked %}
CASE
    {% if counting_rows %}
    WHEN tally IN ({{ model.ids_of(counting_rows)|join }}) AND value = {{ alphabet.ROW_TOKEN|literal }} THEN 'rows'
    {% endif %}
    {% if marked %}
    WHEN tally IN ({{ model.ids_of(marked)|join }}) THEN {{ tokens.scope('value'|sql)|indent }}
    {% endif %}
    ELSE ''
END
{% else %}
{{ d.as_text("''"|sql) }}
{% endif %}
{% endmacro %}

{% macro _pair_part(part) %}split_part(value, {{ alphabet.PAIR_SEPARATOR|literal }}, {{ part }}){% endmacro %}

{# sqlnb_cells     tally, scope, value, slot, n: the counts that are not zero
   sqlnb_values    tally, scope, value, t
   sqlnb_contexts  one row for each of `features` (by position) and slot, with its formula, alpha, weight and totals
   sqlnb_margins   for pairs: tally, value, slot, and the n and t of each part #}
{% macro smoothing(model, features, cells) %}
{% set chosen = model.tallies_of(features) %}
{% set fixed = model.fixed_values(chosen) %}
{% set pairs = model.tallies_of(features|selectattr('formula', 'eq', 'pair')) %}
{% set rows = [] %}
{% for feature in features %}
{% set _ = rows.append((loop.index0, model.tally_ids[feature.tally], feature.scope, feature.formula, feature.alpha, feature.weight)) %}
{% endfor %}
sqlnb_cells AS {{ d.once }}(
    SELECT tally, {{ _scope(model, chosen)|indent }} AS scope, value, slot, n
    FROM (
        {{ cells|indent(8) }}
    ) AS sqlnb_counted
),

sqlnb_values AS {{ d.once }}(
    SELECT tally, scope, value, sum(n) AS t
    FROM {% if fixed %}(
        SELECT tally, scope, value, n FROM sqlnb_cells
        UNION ALL
        SELECT tally, '', value, 0
        FROM (
            {{ d.values({'tally': integer, 'value': d.text}, fixed)|indent(12) }}
        ) AS sqlnb_fixed
    ) AS {% endif %}sqlnb_cells
    GROUP BY tally, scope, value
),

sqlnb_class_totals AS (
    SELECT tally, scope, slot, sum(n) AS class_total FROM sqlnb_cells GROUP BY tally, scope, slot
),

sqlnb_contexts AS {{ d.once }}(
    SELECT
        sqlnb_features.*,
        slot,
        vocabulary,
        total,
        {% if chosen|selectattr('counts_rows')|list %}
        coalesce(class_rows, 0) AS class_rows,
        {% endif %}
        coalesce(class_total, 0) AS class_total
    FROM (
        {{ d.values({'position': integer, 'tally': integer, 'scope': d.text, 'formula': d.text, 'alpha': d.double, 'weight': d.double}, rows)|indent(8) }}
    ) AS sqlnb_features
    JOIN (
        SELECT tally, scope, count(*) AS vocabulary, sum(t) AS total FROM sqlnb_values GROUP BY tally, scope
    ) AS sqlnb_scopes USING (tally, scope)
    CROSS JOIN (
        SELECT CAST(number - 1 AS INTEGER) AS slot
        FROM (SELECT {{ d.unnest(d.count_to(model.classes|length)) }} AS number) AS sqlnb_numbers
    ) AS sqlnb_slots
    LEFT JOIN sqlnb_class_totals USING (tally, scope, slot)
    {% if chosen|selectattr('counts_rows')|list %}
    LEFT JOIN (
        SELECT tally, slot, class_total AS class_rows FROM sqlnb_class_totals WHERE scope = 'rows'
    ) AS sqlnb_class_rows USING (tally, slot)
    {% endif %}
)
{%- if pairs %},

sqlnb_margins AS (
    SELECT
        tally,
        value,
        slot,
        {% for part in [1, 2] %}
        sum(coalesce(n, 0)) OVER (PARTITION BY tally, slot, {{ _pair_part(part) }}) AS n_{{ part }},
        sum(t) OVER (PARTITION BY tally, slot, {{ _pair_part(part) }}) AS t_{{ part }}{% if loop.first %},{% endif %}

        {% endfor %}
    FROM sqlnb_values
    JOIN sqlnb_contexts USING (tally, scope)
    LEFT JOIN sqlnb_cells USING (tally, scope, value, slot)
    WHERE formula = 'pair'
)
{%- endif %}
{% endmacro %}

{# Every value of `values` with every class and feature, zero counts included: n is NULL for those. #}
{% macro grid(features, values='sqlnb_values'|sql) %}
{{ values }}
JOIN sqlnb_contexts USING (tally, scope)
LEFT JOIN sqlnb_cells USING (tally, scope, value, slot)
{% if features|selectattr('formula', 'eq', 'pair')|list %}
LEFT JOIN sqlnb_margins USING (tally, value, slot)
{% endif %}
{% endmacro %}

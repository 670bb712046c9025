{# score(class) = ln prior + offset + the sum over features of weight * ln P(x | class).

   The CTEs end in sqlnb_scores: one row for each row of `inputs`, with its columns and sqlnb_score_<slot>.
   `card` says where each tally's evidence comes from (see sqlnb/shapes.py):
     lookups   a position in a list of literals        joined  a join of its own with sqlnb_weights
     normals   the normal density, written out         stacks  terms as rows, joined and summed by row #}

{% import 'model/weights.sql' as weights %}
{% import 'predict/parts.sql' as parts %}
{% import 'read/terms.sql' as terms %}

{% set row = ['sqlnb_row'|sql] %}

{# A row's place in a lookup's lists, from 1. Each part has one place more than levels, for a value never seen. #}
{% macro _place(card, lookup) %}
{% for part in lookup.tally.parts %}
{% set levels = lookup.levels[loop.index0] %}
{% set stride = lookup.strides[loop.index0] %}
{% set cell = terms.cell(part) %}
{% set place %}
{% if part.edges is not none %}
CASE WHEN {{ cell }} IS NULL THEN {{ levels|length }} ELSE {{ d.bin(cell, part.edges, 1) }} END
{% else %}
{% set raw = terms.raw(card.model, lookup.tally, part) %}
{% set key = terms.part_key(card.model, lookup.tally, part, raw, for_lookup=true) %}
{# Most cells are clean already, and coalesce cleans only the others. #}
coalesce({% if key != raw %}{{ d.position(d.texts(levels), raw) }}, {% endif %}{{ d.position(d.texts(levels), key) }}, {{ levels|length + 1 }})
{% endif %}
{% endset %}
{% if stride > 1 %}({{ place }} - 1) * {{ stride }} + {% else %}{{ place }}{% endif %}
{% endfor %}
{% endmacro %}

{% macro _columns(card) %}
{% for measure in card.measures %}
{% for slot in card.slots %}
{{ caller('{}_{}'|sql(measure|sql, slot), measure|sql, slot) }},
{% endfor %}
{% endfor %}
{% endmacro %}

{% macro _wide_sums(card, stack) %}
SELECT {{ d.broadcast(['sqlnb_weights']) }}
    {% call(column, measure, slot) _columns(card) %}    sum(times * {{ column }}) AS {{ column }}{% endcall %}

    sqlnb_row
FROM (
    {{ terms.terms(card.model, stack, 'sqlnb_inputs'|sql, row, loose=true)|indent }}
) AS sqlnb_terms
{% if stack|length == 1 %}
JOIN (SELECT * FROM sqlnb_weights WHERE {{ d.leaving_many('tally = {}'|sql(card.model.tally_ids[stack[0].name])) }}) AS sqlnb_weights USING (value)
{% else %}
JOIN sqlnb_weights USING (tally, value)
{% endif %}
GROUP BY sqlnb_row
{% endmacro %}

{# A known term adds its profile's baseline to every class, and its delta to the classes that had it. #}
{% macro _long_sums(card, stack, features) %}
WITH sqlnb_known AS {{ d.once }}(
    SELECT sqlnb_row, tally, scope, {{ weights.profile(features) }} AS profile, value, times
    FROM (
        {{ terms.terms(card.model, stack, 'sqlnb_inputs'|sql, row, loose=true)|indent(8) }}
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

SELECT
    {% call(column, measure, slot) _columns(card) %}    {{ d.element(measure, slot + 1) }} AS {{ column }}{% endcall %}

    sqlnb_row
FROM (
    SELECT {% for measure in card.measures %}{{ d.ordered_list(measure|sql, 'slot'|sql) }} AS {{ measure|sql }}, {% endfor %}sqlnb_row
    FROM sqlnb_by_slot
    GROUP BY sqlnb_row
) AS sqlnb_lists
{% endmacro %}

{% macro _normal_sums(card) %}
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
    sum({{ parts.log_density('x'|sql, 'mean_{}'|sql(slot), 'scale_{}'|sql(slot), 'constant_{}'|sql(slot)) }}) AS log_{{ slot }},
    {% endfor %}
    sqlnb_row
FROM (
    {{ terms.numbers(card.model, card.normals|map(attribute='tally')|list, 'sqlnb_inputs'|sql, row)|indent }}
) AS sqlnb_numbers
JOIN sqlnb_columns USING (tally)
GROUP BY sqlnb_row
{% endmacro %}

{# What each keyed or gaussian tally of a wide card adds to a slot, in the order of card.wide_tallies. #}
{% macro wide_term(card, tally, measure, slot) %}
{% set id = card.model.tally_ids[tally.name] %}
{% set found = card.by_tally.get(tally.name) %}
{% if tally.form == 'moments' %}
coalesce({{ parts.log_density(terms.cell(tally.parts[0]), found.means[slot]|literal, found.scales[slot]|literal, found.constants[slot]|literal) }}, 0)
{% elif found %}
{{ d.unzipped('sqlnb_lookup_{}'|sql(id), found.weights, card.measures.index(measure) * card.slots|length + slot) }}
{% else %}
coalesce(sqlnb_weights_{{ id }}.{{ measure|sql }}_{{ slot }}, 0)
{% endif %}
{% endmacro %}

{% macro _score(card, measure, slot) %}
{% set addends = ['{} {}'|sql(('prior of ' ~ card.model.class_keys[slot])|remark, card.bases[slot]|literal) if measure == 'log' else 0] %}
{% for tally in card.wide_tallies if measure == 'log' or tally.form != 'moments' %}
{% set _ = addends.append('{} {}'|sql(tally.name|remark, wide_term(card, tally, measure, slot))) %}
{% endfor %}
{% for stack in card.stacks %}
{% set _ = addends.append('coalesce(sqlnb_sums_{}.{}_{}, 0)'|sql(loop.index, measure|sql, slot)) %}
{% endfor %}
{% if card.stacks_normals and measure == 'log' %}
{% set _ = addends.append('coalesce(sqlnb_normal_sums.log_{}, 0)'|sql(slot)) %}
{% endif %}
{{ parts.total(addends) }}
{% endmacro %}

{# `cells` holds the counts of `features`, which are those that the query looks up rather than has written out. #}
{% macro scores(query) %}
{% set card = query.card %}
{% if query.weights %}
sqlnb_weights AS ({{ d.select_all(query.weights) }}),

{% elif query.features %}
{{ weights.sparse(card.model, query.features, card.measures, query.cells) }},

{% if card.shape != 'long' %}
sqlnb_weights AS {{ d.once }}(
    {{ weights.wide(card.model, card.measures)|indent }}
),

{% endif %}
{% endif %}
{% if card.stacks_normals or (card.normals and query.stacks_reasons) %}
sqlnb_normals AS (
    {{ parts.normals_table(card, card.normals)|indent }}
),

{% endif %}
sqlnb_inputs AS {{ d.once if query.read_once else d.afresh }}(
    {{ query.inputs|indent }}
),

{% for stack in card.stacks %}
sqlnb_sums_{{ loop.index }} AS (
    {{ (_long_sums(card, stack, query.features) if card.shape == 'long' else _wide_sums(card, stack))|indent }}
),

{% endfor %}
{% if card.stacks_normals %}
sqlnb_normal_sums AS (
    {{ _normal_sums(card)|indent }}
),

{% endif %}
sqlnb_keys AS (
    SELECT
        {% for lookup in card.lookups %}
        {{ lookup.tally.name|remark }}
        {{ d.zipped(lookup.weights, _place(card, lookup))|indent(8) }} AS sqlnb_lookup_{{ card.model.tally_ids[lookup.tally.name] }},
        {% endfor %}
        {% for tally in card.joined %}
        {{ terms.key(card.model, tally, for_lookup=true) }} AS sqlnb_key_{{ card.model.tally_ids[tally.name] }},
        {% endfor %}
        sqlnb_inputs.*
    FROM sqlnb_inputs
    {{- d.fence }}
),

{{ 'sqlnb_scores'|sql if card.measures|length == 1 else 'sqlnb_factors'|sql }} AS (
    SELECT {{ d.broadcast(card.joined_aliases) }}
        {% for measure in card.measures %}
        {% for slot in card.slots %}
        {{ _score(card, measure, slot)|indent(12) }} AS sqlnb_{{ 'score'|sql if card.measures|length == 1 else measure|sql }}_{{ slot }},
        {% endfor %}
        {% endfor %}
        {% for tally in card.wide_tallies if query.writes_out_reasons %}
        {% for slot in card.slots %}
        {{ wide_term(card, tally, 'log', slot) }} AS sqlnb_term_{{ card.model.tally_ids[tally.name] }}_{{ slot }},
        {% endfor %}
        {% endfor %}
        sqlnb_keys.*
    FROM sqlnb_keys
    {% for tally in card.joined %}
    {% set id = card.model.tally_ids[tally.name] %}
    LEFT JOIN (SELECT * FROM sqlnb_weights WHERE {{ d.leaving_many('tally = {}'|sql(id)) }}) AS sqlnb_weights_{{ id }}
        ON sqlnb_weights_{{ id }}.value = sqlnb_keys.sqlnb_key_{{ id }}
    {% endfor %}
    {% for stack in card.stacks %}
    LEFT JOIN sqlnb_sums_{{ loop.index }} ON sqlnb_sums_{{ loop.index }}.sqlnb_row = sqlnb_keys.sqlnb_row
    {% endfor %}
    {% if card.stacks_normals %}
    LEFT JOIN sqlnb_normal_sums ON sqlnb_normal_sums.sqlnb_row = sqlnb_keys.sqlnb_row
    {% endif %}
    {{- d.fence }}
)
{%- if card.measures|length > 1 %},

{# A zero factor rules its class out. If that leaves none, the row gets the prior. #}
sqlnb_scores AS (
    SELECT
        {% for slot in card.slots %}
        CASE
            WHEN sqlnb_all_ruled_out THEN {{ card.log_priors[slot]|literal }}
            WHEN sqlnb_zeros_{{ slot }} > 1e-12 THEN {{ card.ruled_out|literal }}
            ELSE sqlnb_log_{{ slot }}
        END AS sqlnb_score_{{ slot }},
        {% endfor %}
        sqlnb_judged.*
    FROM (
        SELECT least({{ parts.each_slot(card, 'sqlnb_zeros_{}') }}) > 1e-12 AS sqlnb_all_ruled_out, sqlnb_factors.*
        FROM sqlnb_factors
    ) AS sqlnb_judged
    {{- d.fence }}
)
{%- endif %}
{% endmacro %}

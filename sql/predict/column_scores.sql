{# The scores of the wide and the stacked shape: a column for each class. #}

{% import 'predict/normals.sql' as normals %}
{% import 'predict/parts.sql' as parts %}
{% import 'read/terms.sql' as terms %}
{% import 'read/values.sql' as values %}

{# A row's place in a lookup's lists, from 1. Each part has one place more than levels, for a value never seen. #}
{% macro _place(card, lookup) %}
{% for part in lookup.tally.parts %}
{% set levels = lookup.levels[loop.index0] %}
{% set stride = lookup.strides[loop.index0] %}
{% set cell = terms.cell(part) %}
{% set place %}
{% if part.edges is not none %}
CASE WHEN {{ values.is_finite(cell) }} THEN {{ d.bin(cell, part.edges, 1) }} ELSE {{ levels|length }} END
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

{# The columns that `totals` reads its literals from, each followed by a comma. #}
{% macro constants(query) %}
{% for lookup in query.card.lookups %}
{{ lookup.tally.name|remark }}
{{ d.zipped(lookup.weights, _place(query.card, lookup)) }} AS sqlnb_lookup_{{ query.card.model.tally_ids[lookup.tally.name] }},
{% endfor %}
{% endmacro %}

{# sqlnb_row, and <measure>_<slot> for each slot. #}
{% macro sums(card, stack) %}
SELECT {{ d.broadcast(['sqlnb_weights']) }}
    {% for measure in card.measures %}
    {% for slot in card.slots %}
    sum({% if stack[0].damped or stack[0].form == 'matrix' %}times * {% endif %}{{ measure|sql }}_{{ slot }}) AS {{ measure|sql }}_{{ slot }},
    {% endfor %}
    {% endfor %}
    sqlnb_row
FROM (
    {{ terms.terms(card.model, stack, d.fanning_out('sqlnb_inputs'|sql), ['sqlnb_row'|sql], loose=true)|indent }}
) AS sqlnb_terms
{% if stack|length == 1 %}
JOIN (SELECT * FROM sqlnb_weights WHERE {{ d.leaving_many('tally = {}'|sql(card.model.tally_ids[stack[0].name])) }}) AS sqlnb_weights USING (value)
{% else %}
JOIN sqlnb_weights USING (tally, value)
{% endif %}
GROUP BY sqlnb_row
{% endmacro %}

{% macro joined_weights(card, id) %}SELECT * FROM sqlnb_weights WHERE {{ d.leaving_many('tally = {}'|sql(id)) }}{% endmacro %}

{# What a keyed or gaussian tally of a wide card adds to a slot. #}
{% macro term(card, tally, measure, slot) %}
{% set id = card.model.tally_ids[tally.name] %}
{% set found = card.by_tally.get(tally.name) %}
{% if tally.form == 'moments' %}
{% call(name) normals.term(found) %}{{ found[name][slot]|literal }}{% endcall %}
{% elif found %}
{{ d.unzipped('sqlnb_lookup_{}'|sql(id), found.weights, card.measures.index(measure) * card.slots|length + slot) }}
{% else %}
coalesce(sqlnb_weights_{{ id }}.{{ measure|sql }}_{{ slot }}, 0)
{% endif %}
{% endmacro %}

{% macro _total(query, measure, slot) %}
{% set card = query.card %}
{% set coefficients = measure == 'log' and query.multiplies_out and card.coefficients[slot] %}
{% set addends = ['{} {}'|sql(('prior of ' ~ card.model.class_keys[slot])|remark, card.bases[slot]|literal) if measure == 'log' else 0] %}
{% for tally in card.wide_tallies if tally.form != 'moments' or (measure == 'log' and not coefficients) %}
{% set _ = addends.append('{} {}'|sql(tally.name|remark, term(card, tally, measure, slot))) %}
{% endfor %}
{% if coefficients %}
{% set _ = addends.append('{} {}'|sql('gaussians'|remark, normals.inner_product(d.doubles(coefficients)))) %}
{% endif %}
{% for alias in card.sum_aliases %}
{% set _ = addends.append('coalesce({}.{}_{}, 0)'|sql(alias|sql, measure|sql, slot)) %}
{% endfor %}
{% if card.stacks_normals and measure == 'log' %}
{% set _ = addends.append('coalesce(sqlnb_normal_sums.log_{}, 0)'|sql(slot)) %}
{% endif %}
{{ parts.total(addends) }}
{% endmacro %}

{# The columns sqlnb_<name>_<slot>, each followed by a comma. #}
{% macro totals(query, measure, name) %}
{% for slot in query.card.slots %}
{{ _total(query, measure, slot)|indent }} AS sqlnb_{{ name }}_{{ slot }},
{% endfor %}
{% endmacro %}

{% macro least_zeros(card) %}least({{ parts.each_slot(card, 'sqlnb_zeros_{}') }}){% endmacro %}

{# The caller turns a class's log prior, zero factors and log into its score. #}
{% macro ruled(card) %}
{% for slot in card.slots %}
{{ caller(card.log_priors[slot]|literal, 'sqlnb_zeros_{}'|sql(slot), 'sqlnb_log_{}'|sql(slot)) }} AS sqlnb_score_{{ slot }},
{% endfor %}
{% endmacro %}

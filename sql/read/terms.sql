{# Turn rows of read/inputs.sql into what a tally counts. Training and scoring both come through here. #}

{% import 'read/values.sql' as values %}
{% import 'read/tokens.sql' as tokens %}

{% macro cell(part) %}sqlnb_in_{{ part.input }}{% endmacro %}

{# What tells a part's values apart most cheaply: a bin's number from 0, or the cell before it is cleaned. #}
{% macro raw(model, tally, part) %}
{% if part.edges is not none %}
CASE WHEN {{ cell(part) }} IS NOT NULL THEN {{ d.bin(cell(part), part.edges) }} END
{% elif tally.form == 'flag' and model.inputs[part.input].measured %}
CASE WHEN {{ cell(part) }} > 0 THEN 'true' WHEN {{ cell(part) }} <= 0 THEN 'false' END
{% else %}
{{ cell(part) }}
{% endif %}
{% endmacro %}

{% macro part_key(model, tally, part, raw, for_lookup=false) %}
{% set key = values.cleaned(model.inputs[part.input], raw, for_lookup or tally.counts_null) if part.edges is none else d.element(d.texts(part.ranges), '{} + 1'|sql(raw)) %}
{{ 'coalesce({}, {})'|sql(key, alphabet.NULL_KEY|literal) if tally.counts_null else key }}
{% endmacro %}

{# The key of a keyed tally, from a row's cells or from the given raw value of each part. #}
{% macro key(model, tally, raws=none, for_lookup=false) %}
{% for part in tally.parts %}
{{ part_key(model, tally, part, raws[loop.index0] if raws else raw(model, tally, part), for_lookup) }}
{%- if not loop.last %} || {{ alphabet.PAIR_SEPARATOR|literal }} || {% endif %}
{% endfor %}
{% endmacro %}

{# Strings are cleaned after stacking, by one expression, since thousands of them are slow to plan. #}
{% macro _keyed(model, tallies, relation, carried, loose) %}
{% set strings, others = [], [] %}
{% for tally in tallies %}
{% set is_string = tally.parts|length == 1 and model.inputs[tally.parts[0].input].reading == 'string' %}
{% set _ = (strings if is_string else others).append(tally) %}
{% endfor %}
{% for group in [strings, others] if group %}
{% set ids, cells = [], [] %}
{% for tally in group %}
{% set _ = ids.append(model.tally_ids[tally.name]), cells.append(cell(tally.parts[0]) if group is sameas strings else key(model, tally)) %}
{% endfor %}
SELECT {{ carried|join }}, item AS tally, {{ key(model, group[0], ['cell'|sql], loose) if group is sameas strings else 'cell'|sql }} AS value, 1 AS times
FROM (
    {{ d.stack(relation, carried, ids, cells)|indent }}
) AS sqlnb_stacked
{% if not loop.last %}
UNION ALL
{% endif %}
{% endfor %}
{% endmacro %}

{% macro _bag(model, tally, relation, carried, loose) %}
{% set part = tally.parts[0] %}
SELECT
    {{ carried|join }},
    {{ model.tally_ids[tally.name] }} AS tally,
    {{ d.unnest('sqlnb_tokens'|sql) }} AS value,
    {{ '1 / sqrt({} + 1)'|sql(d.size('sqlnb_tokens'|sql)) if tally.damped else 1 }} AS times
FROM (
    {{ tokens.tokenised(tally, model.inputs[part.input], relation, carried, cell(part), loose)|indent }}
    {{- d.fence }}
) AS sqlnb_tokenised
{% endmacro %}

{% macro _matrix(model, tally, relation, carried) %}
{% set cells = [] %}
{% for part in tally.parts %}{% set _ = cells.append(cell(part)) %}{% endfor %}
{% set negative = "'Column ' || item || ' holds a negative count. Mend it, or give the column another kind.'"|sql %}
SELECT
    {{ carried|join }},
    {{ model.tally_ids[tally.name] }} AS tally,
    item AS value,
    CASE WHEN cell >= 0 THEN cell ELSE {{ d.fail(negative, d.double) }} END AS times
FROM (
    {{ d.stack(relation, carried, model.columns_of(tally)|map('literal')|list, cells)|indent }}
) AS sqlnb_stacked
WHERE cell IS NOT NULL
{% endmacro %}

{# One row for each term: the carried columns, tally, value, and how many times its evidence counts.
   `tallies` are keyed ones, or one bag, or one matrix. A keyed value may be NULL. If `loose`, values that no model has may be among them. #}
{% macro terms(model, tallies, relation, carried, loose=false) %}
{% if tallies[0].form == 'bag' %}{{ _bag(model, tallies[0], relation, carried, loose) }}
{% elif tallies[0].form == 'matrix' %}{{ _matrix(model, tallies[0], relation, carried) }}
{% else %}{{ _keyed(model, tallies, relation, carried, loose) }}
{% endif %}
{% endmacro %}

{# One row for each number of the gaussian tallies: the carried columns, tally and x. #}
{% macro numbers(model, tallies, relation, carried) %}
{% set ids, cells = [], [] %}
{% for tally in tallies %}{% set _ = ids.append(model.tally_ids[tally.name]), cells.append(cell(tally.parts[0])) %}{% endfor %}
SELECT {{ carried|join }}, item AS tally, cell AS x
FROM (
    {{ d.stack(relation, carried, ids, cells)|indent }}
) AS sqlnb_stacked
WHERE cell IS NOT NULL
{% endmacro %}

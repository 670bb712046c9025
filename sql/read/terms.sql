{# Turn rows of read/inputs.sql into what a tally counts. Training and scoring both come through here. #}

{% import 'read/values.sql' as values %}
{% import 'read/tokens.sql' as tokens %}

{% macro cell(part) %}sqlnb_in_{{ part.input }}{% endmacro %}
{% macro number(part) %}{{ values.finite(cell(part)) }}{% endmacro %}

{# What tells a part's values apart most cheaply: a bin's number from 0, or the cell before it is cleaned. #}
{% macro raw(model, tally, part) %}
{% if part.edges is not none %}
CASE WHEN {{ values.is_finite(cell(part)) }} THEN {{ d.bin(cell(part), part.edges) }} END
{% elif tally.form == 'flag' and model.inputs[part.input].measured %}
CASE WHEN {{ values.is_finite(cell(part)) }} THEN CASE WHEN {{ cell(part) }} > 0 THEN 'true' ELSE 'false' END END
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

{# One row for each row of `relation` and each of `parts`: the carried columns, `item` from `items`, and `cell`. #}
{% macro stacked(relation, carried, items, parts) %}
{% set cells = [] %}
{% for part in parts %}{% set _ = cells.append(cell(part)) %}{% endfor %}
{{ d.stack(relation, carried, items, cells) }}
{% endmacro %}

{# The same with x, a finite number or NULL, for the cell. #}
{% macro stacked_numbers(relation, carried, items, parts) %}
SELECT {{ carried|join }}, item, {{ values.finite('cell'|sql) }} AS x
FROM (
    {{ stacked(relation, carried, items, parts)|indent }}
) AS sqlnb_stacked
{% endmacro %}

{# Thousands of expressions are slow to plan, so strings are cleaned after stacking, by one. #}
{% macro _strings(model, tallies, relation, carried, loose) %}
SELECT {{ carried|join }}, item AS tally, {{ key(model, tallies[0], ['cell'|sql], loose) }} AS value, 1 AS times
FROM (
    {{ stacked(relation, carried, model.ids_of(tallies), tallies|map(attribute='parts.0'))|indent }}
) AS sqlnb_stacked
{% endmacro %}

{# Numbers too are binned after stacking. Each tally has `size` places in one list of lower edges, and one more for
   NULL. `item` starts at its first place, and a binary search moves it to the last edge that is not above x. #}
{% macro _binned(model, tallies, size, relation, carried) %}
{% set starts, edges, ids, keys = [], [], [], [] %}
{% for tally in tallies %}
{% set part, padding = tally.parts[0], size - tally.parts[0].ranges|length %}
{% set _ = starts.append(edges|length + 1), edges.extend([0.0] + part.edges|list + [1e300] * (padding + 1)) %}
{% set _ = ids.extend([model.tally_ids[tally.name]] * (size + 1)), keys.extend(part.ranges + [none] * padding + [alphabet.NULL_KEY if tally.counts_null else none]) %}
{% endfor %}
{% set search = namespace(rows=stacked_numbers(relation, carried, starts, tallies|map(attribute='parts.0'))) %}
{% for level in range(size.bit_length() - 1)|reverse %}
{% set edge = d.element(d.shared(d.doubles(edges)), 'item + {}'|sql(2 ** level)) %}
{% set search.rows %}
SELECT {{ carried|join }}, x, item + {{ 2 ** level }} * CAST(x >= {{ edge }} AS INTEGER) AS item, {{ 'item AS origin'|sql if loop.first else 'origin'|sql }}
FROM (
    {{ search.rows|indent }}
    {{- d.fence }}
) AS sqlnb_searched
{% endset %}
{% endfor %}
{% set place = 'CASE WHEN x IS NULL THEN origin + {} ELSE item END'|sql(size) %}
SELECT {{ carried|join }}, {{ d.element(d.shared(d.integers(ids)), 'origin'|sql) }} AS tally, {{ d.element(d.shared(d.texts(keys)), place) }} AS value, 1 AS times
FROM (
    {{ search.rows|indent }}
) AS sqlnb_found
{% endmacro %}

{% macro _others(model, tallies, relation, carried) %}
{% set keys = [] %}
{% for tally in tallies %}{% set _ = keys.append(key(model, tally)) %}{% endfor %}
SELECT {{ carried|join }}, item AS tally, cell AS value, 1 AS times
FROM (
    {{ d.stack(relation, carried, model.ids_of(tallies), keys)|indent }}
) AS sqlnb_stacked
{% endmacro %}

{% macro _keyed(model, tallies, relation, carried, loose) %}
{% set strings, others, binned, branches = [], [], {}, [] %}
{% for tally in tallies %}
{% if model.holds_strings(tally) %}
{% set _ = strings.append(tally) %}
{% elif tally.is_binned %}
{% set _ = binned.setdefault(2 ** ([tally.parts[0].edges|length, 2]|max).bit_length(), []).append(tally) %}
{% else %}
{% set _ = others.append(tally) %}
{% endif %}
{% endfor %}
{% if strings %}{% set _ = branches.append(_strings(model, strings, relation, carried, loose)) %}{% endif %}
{% for size, group in binned|dictsort %}{% set _ = branches.append(_binned(model, group, size, relation, carried)) %}{% endfor %}
{% if others %}{% set _ = branches.append(_others(model, others, relation, carried)) %}{% endif %}
{{ branches|join('\nUNION ALL\n') }}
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
{% set negative = "'Column ' || item || ' holds a negative count. Mend it, or give the column another kind.'"|sql %}
SELECT
    {{ carried|join }},
    {{ model.tally_ids[tally.name] }} AS tally,
    item AS value,
    CASE WHEN x >= 0 THEN x ELSE {{ d.fail(negative, d.double) }} END AS times
FROM (
    {{ stacked_numbers(relation, carried, model.columns_of(tally)|map('literal')|list, tally.parts)|indent }}
) AS sqlnb_numbers
WHERE x IS NOT NULL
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
SELECT {{ carried|join }}, item AS tally, x
FROM (
    {{ stacked_numbers(relation, carried, model.ids_of(tallies), tallies|map(attribute='parts.0'))|indent }}
) AS sqlnb_stacked
WHERE x IS NOT NULL
{% endmacro %}

{# The contents of a model's tables. docs/storage.md describes each column. #}

{% set integer = 'INTEGER'|sql %}

{% macro features(model, statistics) %}
{% set rows = [] %}
{% for feature in model.features %}
{% set _ = rows.append((feature.name, feature.kind, feature.weight, feature.alpha, feature.tally, feature.formula, feature.scope, loop.index)) %}
{% endfor %}
{{ d.values({
    'feature': d.text, 'kind': d.text, 'weight': d.double, 'alpha': d.double,
    'counted_as': d.text, 'formula': d.text, 'scope': d.text, 'position': integer,
}, rows) }}
{% endmacro %}

{% macro read_features(table) %}
SELECT feature, kind, counted_as, alpha, weight, formula, scope FROM {{ table }} ORDER BY position
{% endmacro %}

{% macro priors(model, statistics) %}
{% set rows = [] %}
{% for each in model.classes %}{% set _ = rows.append((each.key, each.n, each.p, each.offset, loop.index)) %}{% endfor %}
{{ d.values({'class': d.text, 'n': d.double, 'p': d.double, 'class_offset': d.double, 'position': integer}, rows) }}
{% endmacro %}

{% macro read_priors(table) %}SELECT class, n, p, class_offset FROM {{ table }} ORDER BY position{% endmacro %}

{% macro counts(model, statistics) %}SELECT feature, value, class, n FROM {{ statistics.counts }}{% endmacro %}

{% macro moments(model, statistics) %}SELECT feature, class, n, mean, m2 FROM {{ statistics.moments }}{% endmacro %}

{% macro bins(model, statistics) %}
{% set rows = [] %}
{% for tally in model.tallies %}
{% for part in tally.parts if part.edges is not none %}
{% set bounds = [none] + part.edges|list + [none] %}
{% for range in part.ranges %}
{% set _ = rows.append((tally.name, model.inputs[part.input].name, range, bounds[loop.index0], bounds[loop.index])) %}
{% endfor %}
{% endfor %}
{% endfor %}
{{ d.values({'feature': d.text, 'column_name': d.text, 'value': d.text, 'low': d.double, 'high': d.double}, rows) }}
{% endmacro %}

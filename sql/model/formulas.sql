{# How counts become P(value | class). Each formula gives a numerator and a denominator, in terms of

     n            the value's count in the class
     t            the value's count in all classes
     class_total  the feature's counts in the class
     total        the feature's counts in all classes
     class_rows   the class's rows in which the column is not NULL
     vocabulary   the feature's number of values
     alpha        what smoothing adds to a count

   Where each class has columns of its own, k is their suffix.
   A feature adds weight * ln(p) to a class's score, or subtracts it if its formula is a complement. #}

{% set fractions = {
    'laplace': ('{n} + alpha', 'class_total{k} + alpha * vocabulary'),
    'bernoulli': ('{n} + alpha', 'class_rows{k} + 2 * alpha'),
    'complement': ('{t} - {n} + alpha', 'total - class_total{k} + alpha * vocabulary'),
    'shared': ('({n} + alpha) * {t}', '({t} * class_total{k} / total + alpha) * total'),
    'shared_complement': ('({t} - {n} + alpha) * {t}', '({t} * (1 - class_total{k} / total) + alpha) * total'),
} %}
{# `shared` is the value's overall share times its smoothed lift in the class, so a rare value says little.
   `pair` divides that by the root of the lifts of its two parts, whose columns are features already. #}
{% set _ = fractions.update(pair=(
    fractions.shared[0],
    fractions.shared[1] ~ ' * sqrt((n_1{k} + 1) / (t_1 * class_total{k} / total + 1) * (n_2{k} + 1) / (t_2 * class_total{k} / total + 1))',
)) %}
{# The absence of every token is counted once, under the row token, so a token that is there adds its odds. #}
{% set odds = dict(fractions, bernoulli=('{n} + alpha', 'class_rows{k} - {n} + alpha')) %}

{% set complements = ['complement', 'shared_complement'] %}
{# Under these, every value that a class never had gets the same p. #}
{% set ignoring_t = ['laplace', 'bernoulli'] %}

{% macro safe_ln(x) %}CASE WHEN {{ x }} > 0 THEN ln({{ x }}) ELSE 0 END{% endmacro %}
{% macro is_zero(x) %}CASE WHEN {{ x }} > 0 THEN 0 ELSE 1 END{% endmacro %}

{# The caller's SQL for the formula of each row, given the formula's name and its fraction. #}
{% macro _by_formula(features, table, n, t, k=''|sql) %}
{% set names = features|map(attribute='formula')|unique|list %}
{% if names|length > 1 %}
CASE formula
{% endif %}
{% for name in names %}
{% set result = caller(name, table[name][0]|sql(n=n, t=t, k=k), table[name][1]|sql(n=n, t=t, k=k)) %}
{% if names|length > 1 %}
    WHEN {{ name|literal }} THEN {{ result }}
{% else %}
{{ result }}
{% endif %}
{% endfor %}
{% if names|length > 1 %}
END
{% endif %}
{% endmacro %}

{% macro probability(features, n, t) %}
{% call(name, numerator, denominator) _by_formula(features, fractions, n, t) %}
CASE WHEN {{ denominator }} > 0 THEN ({{ numerator }}) / ({{ denominator }}) ELSE 0 END
{% endcall %}
{% endmacro %}

{# What one occurrence adds to the score, before the feature's weight. With alpha 0 a factor can be zero: `log` then
   leaves it out and `zeros` counts it, which keeps both finite and additive. #}
{% macro evidence(features, measure, n, t, k=''|sql) %}
{% set smoothed = features|map(attribute='alpha')|min > 0 %}
{% call(name, numerator, denominator) _by_formula(features, odds, n, t, k) %}
{% if measure == 'zeros' %}
({{ is_zero(numerator) }}{% if name == 'bernoulli' %} - {{ is_zero(denominator) }}{% endif %})
{% elif name in complements %}
ln(({{ denominator }}) / ({{ numerator }}))
{% elif smoothed %}
ln(({{ numerator }}) / ({{ denominator }}))
{% else %}
({{ safe_ln(numerator) }} - {{ safe_ln(denominator) }})
{% endif %}
{% endcall %}
{% endmacro %}

{# What the absence of a bernoulli token adds. #}
{% macro absence(measure, n) %}
{% set absent = odds.bernoulli[1]|sql(n=n, k=''|sql) %}
{% if measure == 'zeros' %}{{ is_zero(absent) }}{% else %}({{ safe_ln(absent) }} - {{ safe_ln(fractions.bernoulli[1]|sql(k=''|sql)) }}){% endif %}
{% endmacro %}

{# Both measures as one finite number, for fitting and for showing: a zero factor counts as a very small one. #}
{% macro softened(measures, log='log'|sql, zeros='zeros'|sql) %}
{{ log }}{% if 'zeros' in measures %} - 20 * {{ zeros }}{% endif %}
{% endmacro %}

{# P(value | class) for every feature, value and class, zero counts included. #}
{% import 'model/formulas.sql' as formulas %}
{% import 'model/smoothing.sql' as smoothing %}
{% if features %}
WITH {{ smoothing.smoothing(model, features, smoothing.cells(model, model.tallies_of(features), counts)) }}

SELECT
    {{ d.element(d.texts(features|map(attribute='name')), 'position + 1'|sql) }} AS feature,
    value,
    {{ d.element(d.texts(model.class_keys), 'slot + 1'|sql) }} AS class,
    coalesce(n, 0) AS n,
    {{ formulas.probability(features, 'coalesce(n, 0)'|sql, 't'|sql)|indent }} AS p
FROM {{ smoothing.grid(features) }}
{% else %}
{{ d.values({'feature': d.text, 'value': d.text, 'class': d.text, 'n': d.double, 'p': d.double}, []) }}
{% endif %}

{# Why a row got its prediction. A reason's evidence is what it adds to the log-odds of the prediction against the
   runner-up; with the prior, all of them add up to those log-odds. The CTEs follow those of predict/ranks.sql. #}

{% import 'model/weights.sql' as weights %}
{% import 'predict/list_scores.sql' as lists %}
{% import 'predict/normals.sql' as normals %}
{% import 'predict/parts.sql' as parts %}
{% import 'read/terms.sql' as terms %}

{# It moves the odds by less than 5%. #}
{% set trifle = 0.05 %}
{% set rivals = ['sqlnb_row'|sql, 'sqlnb_best_1'|sql, 'sqlnb_best_2'|sql] %}

{% macro _blocked_weight(measure, place) %}
{% set list = lists.block_list(measure, 'coalesce(baseline_' ~ place ~ '.{0}, 0) + coalesce(delta_' ~ place ~ '.{0}, 0)') %}
{{ d.element(list, 'sqlnb_best_{} % {} + 1'|sql(place, weights.block_size)) }}
{% endmacro %}

{% macro _difference(card, measure) %}
{% if card.shape == 'long' %}
({{ _blocked_weight(measure, 1) }} - {{ _blocked_weight(measure, 2) }})
{% else %}
({{ parts.pick(card, measure ~ '_{}', rivals[1]) }} - {{ parts.pick(card, measure ~ '_{}', rivals[2]) }})
{% endif %}
{% endmacro %}

{% macro _counted(query, stack) %}
{% set card = query.card %}
{% set evidence = 'times * {}'|sql(_difference(card, 'log')) %}
{% if 'zeros' in card.measures %}
{% set evidence = 'CASE WHEN {} < 0 THEN -({}) ELSE {} END'|sql(_difference(card, 'zeros'), card.ruled_out|literal, evidence) %}
{% endif %}
{% set repeats = stack[0].form == 'bag' and not stack[0].once_a_row %}
SELECT
    sqlnb_row,
    sqlnb_terms.tally,
    sqlnb_terms.value,
    {{ d.as_double('NULL'|sql) }} AS x,
    {{ 'sum({})'|sql(evidence) if repeats else evidence }} AS evidence
FROM (
    {{ terms.terms(card.model, stack, d.fanning_out('sqlnb_ranked'|sql), rivals, loose=true)|indent }}
) AS sqlnb_terms
{% if card.shape == 'long' %}
JOIN sqlnb_lexicon AS known USING (tally, value)
{% for place in [1, 2] %}
{% set block = weights.block_of(rivals[place]) %}
LEFT JOIN {{ lists.baselines() }} AS baseline_{{ place }}
    ON (baseline_{{ place }}.tally, baseline_{{ place }}.scope, baseline_{{ place }}.profile, baseline_{{ place }}.block)
        = (known.tally, known.scope, known.profile, {{ block }})
LEFT JOIN sqlnb_weights AS delta_{{ place }}
    ON (delta_{{ place }}.tally, delta_{{ place }}.value, delta_{{ place }}.block) = (known.tally, known.value, {{ block }})
{% endfor %}
{% else %}
JOIN sqlnb_weights USING (tally, value)
{% endif %}
{% if repeats %}
GROUP BY sqlnb_row, sqlnb_terms.tally, sqlnb_terms.value
{% endif %}
{% endmacro %}

{% macro _density(place) %}
{% set at = 'sqlnb_best_{} + 1'|sql(place) %}
({{ normals.log_density('x'|sql, d.element('means'|sql, at), d.element('scales'|sql, at), d.element('constants'|sql, at)) }})
{% endmacro %}

{% macro _measured(card) %}
SELECT sqlnb_row, tally, {{ d.as_text('NULL'|sql) }} AS value, x, {{ _density(1) }} - {{ _density(2) }} AS evidence
FROM (
    {{ terms.numbers(card.model, card.normals|map(attribute='tally')|list, d.fanning_out('sqlnb_ranked'|sql), rivals)|indent }}
) AS sqlnb_numbers
JOIN sqlnb_normals USING (tally)
{% endmacro %}

{% macro _shown_value(card, tally, value, x) %}
CASE
    WHEN {{ value }} = {{ alphabet.NULL_KEY|literal }} THEN '(missing)'
    WHEN {{ value }} = {{ alphabet.ROW_TOKEN|literal }} THEN '(absent words)'
    WHEN {{ value }} IS NOT NULL THEN {{ value }}
    {% for normal in card.normals %}
    {% set reading = card.model.inputs[normal.tally.parts[0].input].reading %}
    {% if reading != 'number' %}
    WHEN {{ tally }} = {{ card.model.tally_ids[normal.tally.name] }} THEN substr({{ d.epoch_text(x) }}, {{ 12 if reading == 'time' else 1 }})
    {% endif %}
    {% endfor %}
    ELSE {{ d.double_text(x) }}
END
{% endmacro %}

{# It starts with a word, so that a spreadsheet never takes it for a formula. #}
{% macro sentence(card, tally, value, x, evidence) %}
concat(
    CASE WHEN {{ evidence }} > 0 THEN 'for: ' ELSE 'against: ' END,
    {{ d.element(d.texts(card.reason_openings), '{} + 1'|sql(tally)) }},
    {{ _shown_value(card, tally, value, x)|indent }},
    CASE WHEN {{ evidence }} > 0 THEN ' (+' ELSE ' (' END,
    CASE WHEN abs({{ evidence }}) < {{ 1e15|literal }} THEN {{ d.as_text('CAST({} AS DECIMAL(18, 2))'|sql(evidence)) }} WHEN {{ evidence }} > 0 THEN 'inf' ELSE '-inf' END,
    ')'
)
{% endmacro %}

{# A whole number that rises with the size of the evidence, and settles ties by the tally, the same way in every run. #}
{% macro strength(evidence, tally) %}
floor(least(abs({{ evidence }}), {{ 1e5|literal }}) * {{ 1e5|literal }} + {{ 0.5|literal }}) * 4096 + (4095 - {{ tally }})
{% endmacro %}

{# sqlnb_reasons (sqlnb_row, sqlnb_reasons) holds the strongest in words, and sqlnb_evidence all, as a list. #}
{% macro reasons(query) %}
{% set card = query.card %}
{% set branches = [] %}
{% for stack in query.reason_stacks %}{% set _ = branches.append(_counted(query, stack)) %}{% endfor %}
{% if card.normals %}{% set _ = branches.append(_measured(card)) %}{% endif %}
sqlnb_margins_by_row AS {{ d.afresh }}(
    {{ (branches|join('\n\nUNION ALL\n\n') or d.values({'sqlnb_row': 'BIGINT'|sql, 'tally': 'INTEGER'|sql, 'value': d.text, 'x': d.double, 'evidence': d.double}, []))|indent }}
)
{%- if query.explain is not none %},

sqlnb_strong AS (
    SELECT *, CAST({{ strength('evidence'|sql, 'tally'|sql) }} AS BIGINT) * 65536 + {{ d.hash(['value'|sql]) }} % 65536 AS strength
    FROM sqlnb_margins_by_row
    WHERE abs(evidence) >= {{ trifle|literal }}
),

sqlnb_reasons AS (
    {{ d.top_reasons('sqlnb_strong'|sql, query.explain, sentence(card, 'item.tally'|sql, 'item.value'|sql, 'item.x'|sql, 'item.evidence'|sql))|indent }}
)
{%- endif %}
{%- if query.evidence %},

sqlnb_evidence AS (
    SELECT sqlnb_row, {{ d.evidence_list('abs(evidence) DESC, feature, value'|sql) }} AS sqlnb_evidence
    FROM (
        SELECT
            sqlnb_row,
            {{ d.element(d.texts(card.model.tallies|map(attribute='name')), 'tally + 1'|sql) }} AS feature,
            {{ _shown_value(card, 'tally'|sql, 'value'|sql, 'x'|sql)|indent(12) }} AS value,
            evidence
        FROM sqlnb_margins_by_row
        UNION ALL
        SELECT
            sqlnb_row,
            '(prior)',
            NULL,
            {{ d.element(d.doubles(card.bases), 'sqlnb_best_1 + 1'|sql) }} - {{ d.element(d.doubles(card.bases), 'sqlnb_best_2 + 1'|sql) }}
        FROM sqlnb_ranked
    ) AS sqlnb_all
    GROUP BY sqlnb_row
)
{%- endif %}
{% endmacro %}

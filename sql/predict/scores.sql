{# score(class) = ln prior + offset + the sum over features of weight * ln P(x | class).

   The CTEs end in sqlnb_scores: one row for each row of `inputs`, with its columns and the scores of predict/classes.sql.
   `card` says where each tally's evidence comes from (see sqlnb/shapes.py):
     lookups   a position in a list of literals        joined  a join of its own with its weights
     normals   the normal density, written out         stacks  terms as rows, joined and summed by row #}

{% import 'model/weights.sql' as weights %}
{% import 'predict/column_scores.sql' as columns %}
{% import 'predict/list_scores.sql' as lists %}
{% import 'predict/normals.sql' as normals %}
{% import 'predict/parts.sql' as parts %}
{% import 'read/terms.sql' as terms %}

{% macro _model(query) %}
{% set card = query.card %}
{% if query.weights %}
sqlnb_weights AS ({{ d.select_all(query.weights) }}),

{% elif query.features %}
{{ weights.sparse(card.model, query.features, card.measures, query.cells) }},

sqlnb_weights AS {{ d.once }}(
    {{ weights.shaped(card.model, card.measures, card.shape)|indent }}
),

{% endif %}
{% if query.features and card.shape == 'long' %}
sqlnb_lexicon AS {{ d.once }}(SELECT DISTINCT tally, scope, profile, value FROM sqlnb_weights WHERE value IS NOT NULL),

{% endif %}
{% if card.stacks_normals or (card.normals and query.stacks_reasons) %}
sqlnb_normals AS (
    {{ normals.table(card)|indent }}
),

{% endif %}
{% endmacro %}

{# A zero factor rules its class out. If that leaves none, the row gets the prior. #}
{% macro _ruled(card, form) %}
SELECT
    {% call(log_prior, zeros, log) form.ruled(card) %}
    CASE WHEN sqlnb_all_ruled_out THEN {{ log_prior }} WHEN {{ zeros }} > 1e-12 THEN {{ card.ruled_out|literal }} ELSE {{ log }} END
    {% endcall %}

    sqlnb_judged.*
FROM (
    SELECT {{ form.least_zeros(card) }} > 1e-12 AS sqlnb_all_ruled_out, sqlnb_factors.*
    FROM sqlnb_factors
) AS sqlnb_judged
{{- d.fence }}
{% endmacro %}

{% macro scores(query) %}
{% set card = query.card %}
{% set form = lists if card.shape == 'long' else columns %}
{% set keyed = ('sqlnb_expanded' if query.multiplies_out else 'sqlnb_keys')|sql %}
{% set model = _model(query) %}
{% if model %}
{{ model }}

{% endif %}
sqlnb_inputs AS {{ d.once if query.read_once else d.afresh }}(
    {{ query.inputs|indent }}
),

{% for stack in card.stacks %}
sqlnb_sums_{{ loop.index }} AS (
    {{ form.sums(card, stack)|indent }}
),

{% endfor %}
{% if card.stacks_normals %}
sqlnb_normal_sums AS (
    {{ normals.sums(card)|indent }}
),

{% endif %}
sqlnb_keys AS (
    SELECT
        {{ form.constants(query)|indent(8) }}
        {% for tally in card.joined %}
        {{ terms.key(card.model, tally, for_lookup=true) }} AS sqlnb_key_{{ card.model.tally_ids[tally.name] }},
        {% endfor %}
        {% for normal in card.normals if not card.stacks_normals %}
        {{ normals.columns(normal)|indent(8) }},
        {% endfor %}
        sqlnb_inputs.*
    FROM sqlnb_inputs
    {{- d.fence }}
),

{% if query.multiplies_out %}
{{ parts.step(keyed, 'sqlnb_keys'|sql, [normals.powers(card)]) }},

{% endif %}
{{ 'sqlnb_scores'|sql if card.measures|length == 1 else 'sqlnb_factors'|sql }} AS (
    SELECT {{ d.broadcast(card.joined_aliases) }}
        {% for measure in card.measures %}
        {{ form.totals(query, measure, ('score' if card.measures|length == 1 else measure)|sql)|indent(8) }}
        {% endfor %}
        {% for tally in card.wide_tallies if query.writes_out_reasons %}
        {% for slot in card.slots %}
        {{ columns.term(card, tally, 'log', slot) }} AS sqlnb_term_{{ card.model.tally_ids[tally.name] }}_{{ slot }},
        {% endfor %}
        {% endfor %}
        {{ keyed }}.*
    FROM {{ keyed }}
    {% for id in card.model.ids_of(card.joined) %}
    LEFT JOIN (
        {{ form.joined_weights(card, id)|indent(8) }}
    ) AS sqlnb_weights_{{ id }} ON sqlnb_weights_{{ id }}.value = sqlnb_key_{{ id }}
    {% endfor %}
    {% for alias in card.sum_aliases + ['sqlnb_normal_sums'] * card.stacks_normals %}
    LEFT JOIN {{ alias|sql }} ON {{ alias|sql }}.sqlnb_row = {{ keyed }}.sqlnb_row
    {% endfor %}
    {{- d.fence }}
)
{%- if card.measures|length > 1 %},

sqlnb_scores AS (
    {{ _ruled(card, form)|indent }}
)
{%- endif %}
{% endmacro %}

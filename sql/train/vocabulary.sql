{# For more text than can be counted token by token: the tokens worth counting. #}

{% import 'read/terms.sql' as terms %}

{# How many tokens a row of the sample has, on average. #}
{% macro density(model, tally, sample) %}
{% set some = '(SELECT * FROM {} WHERE sqlnb_row <= 1000) AS sqlnb_some'|sql(sample) %}
SELECT {{ d.as_double('count(*)'|sql) }} / (SELECT count(*) FROM {{ some }})
FROM (
    {{ terms.terms(model, [tally], some, ['sqlnb_row'|sql])|indent }}
) AS sqlnb_terms
{% endmacro %}

{# The tokens that occur twice in a `share` of the rows. No label has a say, which would flatter the left-out evidence. #}
{% macro repeated(model, tally, rows, share) %}
{% set cell = terms.cell(tally.parts[0]) %}
{% set picked %}
(
    SELECT 1 AS sqlnb_each, {{ cell }}
    FROM (
        {{ rows.sql|indent(8) }}
    ) AS sqlnb_rows
    WHERE {{ d.hash([terms.part_key(model, tally, tally.parts[0], cell, for_lookup=true)]) }} < {{ (share * 2.0 ** 53)|literal }}
) AS sqlnb_picked
{% endset %}
SELECT value
FROM (
    {{ terms.terms(model, [tally], picked, ['sqlnb_each'|sql])|indent }}
) AS sqlnb_terms
GROUP BY value
HAVING count(*) > 1
{% endmacro %}

{# Deal rows into folds. Each macro takes labelled rows that have sqlnb_row, and adds sqlnb_fold. #}

{% macro _dealt(rows, places, fold) %}
SELECT sqlnb_rows.*, CAST({{ fold }} AS INTEGER) AS sqlnb_fold
FROM (
    {{ rows.sql|indent }}
) AS sqlnb_rows
JOIN (
    {{ places|indent }}
) AS sqlnb_places USING (sqlnb_row)
{% endmacro %}

{% macro _labelled(rows, columns) %}
SELECT * FROM (
    SELECT {{ columns|sql }}, {{ rows.class_key }} AS class FROM ({{ rows.sql }}) AS sqlnb_rows
) AS sqlnb_keyed
WHERE class IS NOT NULL
{% endmacro %}

{# Sorted by class and shuffled within it, then dealt in turn, so that each fold gets its share of every class.
   With `holdout`, fold 1 gets that share of the rows and fold 0 the rest. #}
{% macro stratified(rows, folds, holdout, seed) %}
{% set places %}
SELECT sqlnb_row, row_number() OVER (ORDER BY class, {{ d.hash(['sqlnb_row + {}'|sql(seed * 1000000007)]) }}) AS place
FROM (
    {{ _labelled(rows, 'sqlnb_row')|indent }}
) AS sqlnb_labelled
{% endset %}
{{ _dealt(rows, places, 'floor(place * {0} + 0.5) - floor((place - 1) * {0} + 0.5)'|sql(holdout|literal) if holdout else 'place % {}'|sql(folds)) }}
{% endmacro %}

{# Consecutive stretches of sqlnb_time, from fold 0. Rows of one time go where their middle falls, and rows without
   a time are left out. #}
{% macro by_time(rows, folds, holdout) %}
{% set places %}
SELECT
    sqlnb_row,
    ({{ d.as_double('rank() OVER (ORDER BY sqlnb_time) - 1'|sql) }} / count(*) OVER () + cume_dist() OVER (ORDER BY sqlnb_time)) / 2 AS earlier,
    cume_dist() OVER (ORDER BY sqlnb_time) = 1 AS is_latest
FROM (
    {{ _labelled(rows, 'sqlnb_row, sqlnb_time')|indent }} AND sqlnb_time IS NOT NULL
) AS sqlnb_labelled
{% endset %}
{{ _dealt(rows, places, 'CASE WHEN is_latest OR earlier >= 1 - {} - 1e-12 THEN 1 ELSE 0 END'|sql(holdout|literal) if holdout else 'floor(earlier * {} + 1e-12)'|sql(folds + 1)) }}
{% endmacro %}

{# The rows of `select` that lie in the given folds. #}
{% macro within(select, folds) %}
SELECT * FROM ({{ select }}) AS sqlnb_folded WHERE sqlnb_fold IN ({{ folds|join }})
{% endmacro %}

{# For each fold and class: its rows and their weight. #}
{% macro sizes(rows) %}
SELECT sqlnb_fold, class, sum(row_count), {{ d.as_double('sum(n)'|sql) }}
FROM (
    SELECT sqlnb_fold, {{ rows.class_key }} AS class, count(*) AS row_count, {{ rows.total }} AS n
    FROM ({{ rows.sql }}) AS sqlnb_rows
    GROUP BY sqlnb_fold, sqlnb_label
) AS sqlnb_labels
GROUP BY sqlnb_fold, class
{% endmacro %}

{% macro accuracy(judged) %}
SELECT count(*), avg(CASE WHEN actual = predicted THEN {{ 1.0|literal }} ELSE 0 END) FROM {{ judged }}
{% endmacro %}

{% macro pooled(tables) %}
({% for table in tables %}SELECT * FROM {{ table }}{% if not loop.last %} UNION ALL {% endif %}{% endfor %}) AS sqlnb_pooled
{% endmacro %}

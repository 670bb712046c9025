{# About what share of a column's values are distinct, over all rows. #}
SELECT {{ d.as_double(d.distinct_estimate(column.name|ident)) }} / count({{ column.name|ident }})
FROM (
    {{ source|indent }}
) AS sqlnb_source

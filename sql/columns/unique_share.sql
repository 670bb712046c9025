{# About what share of a column's values are distinct over all rows, judged by the hashes of a sixteenth of them. #}
SELECT {{ d.as_double('count(DISTINCT code)'|sql) }} / greatest(count(*), 1)
FROM (
    SELECT {{ d.hash([column.name|ident]) }} AS code
    FROM (
        {{ source|indent(8) }}
    ) AS sqlnb_source
    WHERE {{ d.as_text(column.name|ident) }} <> ''
) AS sqlnb_hashed
WHERE code % 16 = 0

{# About what share of a column's values are distinct over all rows, judged by a sixteenth of the values. #}
SELECT {{ d.as_double('count(DISTINCT {})'|sql(column.name|ident)) }} / greatest(count(*), 1)
FROM (
    {{ source|indent }}
) AS sqlnb_source
WHERE {{ d.as_text(column.name|ident) }} <> '' AND {{ d.hash([column.name|ident]) }} % 16 = 0

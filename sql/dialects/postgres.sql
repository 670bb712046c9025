{# PostgreSQL 14 and later, in a UTF-8 database, without extensions. #}

{% set double = 'FLOAT8'|sql %}
{% set text = 'TEXT'|sql %}
{% set double_list = 'FLOAT8[]'|sql %}
{% set text_list = 'TEXT[]'|sql %}
{% set fence = '\nOFFSET 0'|sql %}

{# ---- The session ---- #}

{% macro settings(names) %}SELECT {% for name in names %}current_setting({{ name|literal }}){% if not loop.last %}, {% endif %}{% endfor %}{% endmacro %}

{# Until the transaction ends. #}
{% macro change_settings(settings) %}
SELECT {% for name, value in settings.items() %}set_config({{ name|literal }}, {{ value|literal }}, TRUE){% if not loop.last %}, {% endif %}{% endfor %}
{% endmacro %}

{% macro lock(name, exclusive) %}
SELECT pg_advisory_xact_lock{% if not exclusive %}_shared{% endif %}(hashtextextended({{ name|literal }}, 0))
{% endmacro %}

{% macro describe(select) %}
SELECT * FROM (
{{ select }}
) AS sqlnb_described LIMIT 0
{% endmacro %}

{# The name and category of each of `types`, which are pairs of an oid and a modifier. #}
{% macro type_names(types) %}
SELECT format_type(given.oid, given.modifier), CAST(typcategory AS TEXT)
FROM (VALUES {% for oid, modifier in types %}({{ loop.index }}, {{ oid }}, {{ modifier }}){% if not loop.last %}, {% endif %}{% endfor %}) AS given (place, oid, modifier)
JOIN pg_type ON pg_type.oid = given.oid
ORDER BY place
{% endmacro %}

{# ---- Statements ---- #}

{# IF NOT EXISTS would ask for the right to create schemas even where this one is there. #}
{% macro create_schema(schema) %}
{% set body %}BEGIN IF to_regnamespace({{ schema[1]|ident|literal }}) IS NULL THEN CREATE SCHEMA {{ schema[1]|ident }}; END IF; END{% endset %}
DO {{ body|literal }}
{% endmacro %}

{# It is gone already if the savepoint that made it was rolled back. #}
{% macro drop_scratch(name) %}DROP TABLE IF EXISTS {{ name }}{% endmacro %}
{% macro exists(name) %}SELECT to_regclass({{ name|literal }}) IS NOT NULL{% endmacro %}
{% macro analyze(table) %}ANALYZE {{ table }}{% endmacro %}
{% macro refill(table, source) %}TRUNCATE {{ table }}; INSERT INTO {{ table }} SELECT * FROM {{ source }}{% endmacro %}
{% macro lock_against_writes(table) %}LOCK TABLE {{ table }} IN SHARE ROW EXCLUSIVE MODE{% endmacro %}
{% macro copy_in(table) %}COPY {{ table }} FROM STDIN{% endmacro %}

{% macro no_rows(is_double) %}
SELECT {% for name in is_double %}CAST(NULL AS {{ double if is_double[name] else text }}) AS {{ name|ident }}{% if not loop.last %}, {% endif %}{% endfor %} WHERE FALSE
{% endmacro %}

{% macro copy_out(select) %}
COPY (
{{ select }}
) TO STDOUT (FORMAT csv)
{% endmacro %}

{# ---- Values ---- #}

{# Without the cast, 0.1 is a NUMERIC. #}
{% macro double_literal(digits) %}{% if 'Inf' in digits %}'{{ digits }}'{% else %}{{ digits }}{% endif %}::FLOAT8{% endmacro %}

{# A column's own collation may call different strings equal. #}
{% macro as_text(value) %}(CAST({{ value }} AS TEXT) COLLATE "default"){% endmacro %}

{% macro any_to_double(value, column) %}{{ d.as_double(as_text(value) if column.family == 'unknown' else value) }}{% endmacro %}

{% macro double_text(value) %}
CASE
    WHEN abs({{ value }}) < 1e16 AND {{ value }} = floor({{ value }}) THEN CAST({{ value }} AS BIGINT) || '.0'
    WHEN abs({{ value }}) BETWEEN 1e15 AND 1e16 THEN CAST(CAST(CAST({{ value }} AS TEXT) AS NUMERIC) AS TEXT)
    ELSE CAST({{ value }} AS TEXT)
END
{% endmacro %}

{# There is no TRY_CAST, and a number beyond a double's range is an error. #}
{% macro try_double(text) %}
CASE
    WHEN {{ text }} !~ '[0-9]' THEN CASE WHEN {{ text }} ~* '^ *([-+]?inf(inity)?|nan) *$' THEN CAST({{ text }} AS FLOAT8) END
    WHEN {{ matches(text, '^\\s*[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9][0-9]?)?\\s*$') }} AND length({{ text }}) <= 200 THEN CAST({{ text }} AS FLOAT8)
    WHEN {{ matches(text, '^\\s*[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,3})?\\s*$') }} THEN CASE
        WHEN abs(CAST({{ text }} AS NUMERIC)) > 1.7976931348623157e308 THEN 'Infinity'
        WHEN abs(CAST({{ text }} AS NUMERIC)) < 5e-324 THEN 0
        ELSE CAST({{ text }} AS FLOAT8)
    END
END
{% endmacro %}

{# Plain SQL cannot raise an error, but a failed cast quotes its text. A constant message would fail in planning. #}
{% macro fail(message, type) %}CAST(CAST(CAST('sqlnb: ' || {{ message }} AS BOOLEAN) AS TEXT) AS {{ type }}){% endmacro %}

{# Underflow is an error. #}
{% macro exp(value) %}CASE WHEN {{ value }} < -700 THEN 0 ELSE exp({{ value }}) END{% endmacro %}

{% macro hash(values) %}(hashint8extended(hash_record_extended(ROW({{ values|join }}), 0), 0) & 9007199254740991){% endmacro %}
{% macro digest(text) %}CAST(CAST('x' || substr(md5({{ text }}), 1, 8) AS BIT(32)) AS BIGINT){% endmacro %}

{# coalesce turns a domain into its base type. Enums and the like have no fixed name, so strings are all the rest. #}
{% macro has_family(column, families) %}
{% set type = 'pg_typeof(coalesce({}, NULL))'|sql(column) %}
{% set types = {
    'boolean': 'bool', 'integer': 'int2,int4,int8', 'float': 'float4', 'double': 'float8', 'decimal': 'numeric',
    'timestamp': 'date,timestamp,timestamptz', 'time': 'time,timetz',
} %}
{% set named = [] %}
{% for family in types if (family in families) != ('string' in families) %}{% set _ = named.append(types[family]|sql) %}{% endfor %}
{% set is_named = "{} = ANY ('{{{}}}'::REGTYPE[])"|sql(type, named|join(',')) %}
{% if 'string' not in families %}{{ is_named }}
{% elif 'list' in families %}NOT {{ is_named }}
{% else %}({{ type }} = 'text'::REGTYPE OR NOT ({{ is_named }} OR CAST({{ type }} AS TEXT) LIKE '%[]'))
{% endif %}
{% endmacro %}

{% macro label_type(label) %}
{% if label.dialect == 'postgres' and label.family != 'string' %}{{ label.type|verbatim }}{% else %}
{{ d.portable_label_type(label) }}
{% endif %}
{% endmacro %}

{# A key is in UTC, and the types without a zone ignore the offset. #}
{% macro class_literal(key, label) %}
CAST({{ (key ~ '+00' if label.family == 'timestamp' else key)|literal }} AS {{ label_type(label) }})
{% endmacro %}

{# ---- Times, as seconds since 1970 in UTC or since midnight ---- #}

{% macro epoch(column) %}date_part('epoch', {{ column }}){% endmacro %}
{# JSON spells a time in one way, whatever DateStyle says. #}
{% macro moment_text(value) %}(to_jsonb({{ value }}) #>> '{}'){% endmacro %}

{% macro try_time_seconds(text) %}
CASE WHEN {{ matches(text, '^\\s*[0-9]{1,2}:[0-9]{2}(:[0-9.]+)?([-+][0-9:]+)?\\s*$') }} THEN {{ epoch('CAST({} AS TIME)'|sql(text)) }} END
{% endmacro %}

{% macro try_epoch(text) %}
CASE
    WHEN NOT {{ matches(text, '^\\s*([0-9]{4}[-/][0-9]{1,2}[-/][0-9]{1,2}([ T][0-9].*)?|-?infinity)\\s*$') }} THEN NULL
    WHEN {{ matches(text, alphabet.ZONE_PATTERN) }} THEN {{ epoch('CAST({} AS TIMESTAMPTZ)'|sql(text)) }}
    ELSE {{ epoch('CAST({} AS TIMESTAMP)'|sql(text)) }}
END
{% endmacro %}

{% macro epoch_text(seconds) %}
rtrim(rtrim(to_char(to_timestamp({{ seconds }}) AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS.US'), '0'), '.')
{% endmacro %}

{# ---- Text ---- #}

{% macro trim(text) %}btrim({{ text }}, {{ alphabet.SPACE|literal }}){% endmacro %}
{% macro nfc(text) %}normalize({{ text }}, NFC){% endmacro %}
{% macro is_ascii(text) %}octet_length({{ text }}) = length({{ text }}){% endmacro %}
{% macro matches(text, pattern) %}({{ text }} ~ {{ pattern|literal }}){% endmacro %}
{% macro split(text) %}string_to_array({{ text }}, ' '){% endmacro %}
{# A function takes at most 100 arguments. #}
{% macro join_texts(texts, separator) %}{{ d.join_list(list(texts), separator) }}{% endmacro %}

{# Both steps are slow, and ASCII that is above the space at both ends needs neither. #}
{% macro tidy(text) %}
CASE WHEN {{ is_ascii(text) }} AND ascii({{ text }}) > 32 AND ascii(right({{ text }}, 1)) > 32 THEN {{ text }} ELSE {{ nfc(trim(text)) }} END
{% endmacro %}

{# What lower() does depends on the collation. #}
{% macro lower(text) %}(lower(({{ text }}) COLLATE "und-x-icu") COLLATE "default"){% endmacro %}
{% macro lower_ascii(text) %}(lower(({{ text }}) COLLATE "C") COLLATE "default"){% endmacro %}

{% macro replace_all(text, pattern, replacement) %}
regexp_replace({{ text }}, {{ pattern|literal }}, {{ replacement|literal }}, 'g')
{% endmacro %}

{# ---- Lists ---- #}

{% macro list(items) %}ARRAY[{{ items|join }}]{% endmacro %}
{% macro texts(values) %}{{ list(values|map('literal')) }}::TEXT[]{% endmacro %}
{% macro doubles(values) %}{{ ('{' ~ (values|json)[1:-1] ~ '}')|literal }}::FLOAT8[]{% endmacro %}
{% macro size(list) %}cardinality({{ list }}){% endmacro %}
{% macro slice(list, first, last) %}({{ list }})[{{ first }}:{{ last }}]{% endmacro %}
{% macro position(list, item) %}array_position({{ list }}, {{ item }}){% endmacro %}
{% macro distinct(list) %}ARRAY(SELECT DISTINCT item FROM unnest({{ list }}) AS item WHERE item IS NOT NULL){% endmacro %}
{% macro filter(list, condition) %}ARRAY(SELECT item FROM unnest({{ list }}) AS item WHERE {{ condition }}){% endmacro %}
{% macro transform(list, expression) %}ARRAY(SELECT {{ expression }} FROM unnest({{ list }}) AS item){% endmacro %}
{% macro transform_slots(list, expression) %}ARRAY(SELECT {{ expression }} FROM unnest({{ list }}) WITH ORDINALITY AS listed (item, place)){% endmacro %}
{% macro flatten(lists) %}ARRAY(SELECT unnest({{ lists }})){% endmacro %}
{% macro list_max(list) %}(SELECT max(item) FROM unnest({{ list }}) AS item){% endmacro %}
{% macro list_sum(list) %}(SELECT sum(item) FROM unnest({{ list }}) AS item){% endmacro %}
{% macro count_to(last) %}ARRAY(SELECT generate_series(1, {{ last }})){% endmacro %}

{% macro as_texts(list, column) %}
{% set text = as_text(list) %}
{% if column.family == 'list' %}CAST({{ list }} AS TEXT[]){% else %}
CASE WHEN {{ text }} LIKE '[%]' THEN ARRAY(SELECT json_array_elements_text(CAST({{ text }} AS JSON))) ELSE CAST({{ text }} AS TEXT[]) END
{% endif %}
{% endmacro %}

{# ---- Relations ---- #}

{# The planner takes a plain equality to leave one row, and then joins with a nested loop. #}
{% macro leaving_many(condition) %}coalesce({{ condition }}, FALSE){% endmacro %}

{% macro current_catalog() %}SELECT current_database(){% endmacro %}

{% macro view_comment(schema, name) %}
SELECT obj_description(oid, 'pg_class') FROM pg_class WHERE oid = to_regclass({{ path(schema, name)|literal }}) AND relkind = 'v'
{% endmacro %}

{% macro objects(schema) %}
SELECT relname FROM pg_class WHERE relnamespace = to_regnamespace({{ schema[1]|ident|literal }})
{% endmacro %}

{% macro unpack_counts(json) %}
SELECT tally, unnest(keys) AS value, slot, n
FROM json_to_recordset({{ json|literal }}) AS packed (tally INTEGER, slot INTEGER, n FLOAT8, keys TEXT[])
{% endmacro %}

{# A SELECT cannot leave columns out of *, so the table's own travel as one record. #}
{% macro carry_all(relation) %}{{ relation }} AS sqlnb_record{% endmacro %}
{% macro carried_all(replaced) %}(sqlnb_record).*{% endmacro %}

{# ---- Explanations ---- #}

{% macro evidence_list(order) %}
json_agg(json_build_object('feature', feature, 'value', value, 'evidence', evidence) ORDER BY {{ order }})
{% endmacro %}

{# ---- Scoring in place ---- #}

{# Each partition numbers its own rows. #}
{% macro row_identity(table) %}(oidsend({{ table }}.tableoid) || tidsend({{ table }}.ctid)){% endmacro %}

{# Cut text into tokens. The rule is part of the stored format: lower-cased words of any script, characters and
   pairs of characters for Chinese, Japanese and Korean, then n-grams of words and marks for the two ends. #}

{% set cjk = '[' ~ alphabet.CJK ~ ']' %}

{# Lower-cased, with a space for all that is no part of a token. The first two branches are shortcuts. #}
{% macro _spaced(text) %}
{% set lowered = "replace({}, 'ς', 'σ')"|sql(d.lower("replace({}, 'İ', 'i')"|sql(d.nfc(text)))) %}
CASE
    WHEN {{ d.matches(text, '^[a-z0-9 ]*$') }} THEN {{ text }}
    WHEN {{ d.is_ascii(text) }} THEN {{ d.replace_all(d.lower_ascii(text), '[^a-z0-9_ ]+', ' ') }}
    ELSE {{ d.replace_all(lowered, '[^ ' ~ alphabet.WORD ~ alphabet.CJK ~ ']+', ' ') }}
END
{% endmacro %}

{% macro _has_cjk(text) %}CASE WHEN {{ d.is_ascii(text) }} THEN FALSE ELSE {{ d.matches(text, cjk) }} END{% endmacro %}
{% macro _words_only(text) %}{{ d.replace_all(text, cjk ~ '+', ' ') }}{% endmacro %}

{# Tripling turns the run abc into "a a ab b bc c c", and then its first and last characters are dropped. #}
{% macro _characters_and_pairs(text) %}
{% set runs = d.replace_all("' ' || {} || ' '"|sql(text), '[^' ~ alphabet.CJK ~ ']+', '> <') %}
{{ d.replace_all(d.replace_all(runs, '(' ~ cjk ~ ')', '\\1 \\1 \\1'), '<.?|.?>', '') }}
{% endmacro %}

{% macro _split(text, shortest=1) %}
{{ d.filter(d.split(text), 'length(item) >= {}'|sql(shortest) if shortest > 1 else "item <> ''"|sql) }}
{% endmacro %}

{% macro _ngrams(words, n) %}
{% set phrase %}
concat({% for offset in range(n) %}{{ d.element(words, 'item + {}'|sql(offset) if offset else 'item'|sql) }}{% if not loop.last %}, ' ', {% endif %}{% endfor %})
{% endset %}
{{ d.transform(d.count_to('{} - {}'|sql(d.size(words), n - 1)), phrase) }}
{% endmacro %}

{# How a text starts and ends often says what it is: its first word or two, its first four, its last, its last three. #}
{% macro _end_marks(units) %}
{% set size = d.size(units) %}
{% set first, second = d.element(units, 1), d.element(units, 2) %}
{{ d.concat_lists([
    d.transform(d.slice(units, 1, 1), "'^ ' || item"|sql),
    d.transform(d.slice(units, 1, 1), "'^^ ' || item || coalesce(' ' || {}, '')"|sql(second)),
    d.transform(d.slice(units, 1, 4), "'< ' || item"|sql),
    d.transform(d.slice(units, 'greatest({}, 1)'|sql(size), size), "item || ' $'"|sql),
    d.transform(d.slice(units, 'greatest({} - 2, 1)'|sql(size), size), "item || ' >'"|sql),
]) }}
{% endmacro %}

{# The group of a token, for a tally that marks ends. #}
{% macro scope(token) %}
CASE
    WHEN substr({{ token }}, 1, 1) IN ('^', '<') THEN 'start'
    WHEN right({{ token }}, 1) IN ('$', '>') THEN 'end'
    WHEN {{ token }} LIKE '% %' THEN 'pairs'
    WHEN length({{ token }}) = 2 AND {{ _has_cjk(token) }} THEN 'pairs'
    ELSE 'words'
END
{% endmacro %}

{% macro _select(carried, columns, relation) %}
SELECT
    {{ (carried + columns)|join(',\n')|indent }}
FROM (
    {{ relation|indent }}
    {{- d.fence }}
) AS sqlnb_text
{% endmacro %}

{# Lists that share no token, as sqlnb_tokens. #}
{% macro _together(tally, lists) %}
{% set each = [] %}
{% for list in lists %}{% set _ = each.append(d.distinct(list) if tally.once_a_row else list) %}{% endfor %}
{{ d.concat_lists(each + ([d.texts([alphabet.ROW_TOKEN])] if tally.counts_rows else [])) }} AS sqlnb_tokens
{% endmacro %}

{% macro _from_text(tally, relation, carried, text, loose) %}
{% set spaced = 'sqlnb_spaced'|sql %}
{% set words = 'sqlnb_words'|sql %}
{% set has_cjk = _has_cjk(spaced) %}
{% set rows %}
SELECT
    {{ (carried + ['{} AS sqlnb_spaced'|sql(_spaced(text))])|join(',\n')|indent }}
FROM {{ relation }}
{% if tally.counts_rows %}
WHERE {{ d.trim(text) }} <> ''
{% endif %}
{% endset %}
{% if loose and tally.ngrams == 1 and not tally.damped and not tally.once_a_row %}
{% set all = "CASE WHEN {} THEN {} || ' ' || {} ELSE {} END"|sql(has_cjk, _words_only(spaced), _characters_and_pairs(spaced), spaced) %}
{{ _select(carried, ['{} AS sqlnb_tokens'|sql(d.split(all))], rows) }}
{% else %}
{% set lists = [
    '{} AS sqlnb_words'|sql(_split('CASE WHEN {} THEN {} ELSE {} END'|sql(has_cjk, _words_only(spaced), spaced), tally.min_token_length)),
    '{} AS sqlnb_cjk'|sql(_split("CASE WHEN {} THEN {} ELSE '' END"|sql(has_cjk, _characters_and_pairs(spaced)))),
] %}
{% set pieces = [] %}
{% for n in range(2, tally.ngrams + 1) %}{% set _ = pieces.append(_ngrams(words, n)) %}{% endfor %}
{% if tally.marks_ends %}
{% set units = _split(d.replace_all(spaced, '(' ~ cjk ~ ')', ' \\1 ')) %}
{% set _ = lists.append('CASE WHEN {} THEN {} END AS sqlnb_cjk_units'|sql(has_cjk, units)) %}
{% set _ = pieces.append('CASE WHEN sqlnb_cjk_units IS NULL THEN {} ELSE {} END'|sql(_end_marks(words), _end_marks('sqlnb_cjk_units'|sql))) %}
{% endif %}
{% set names, columns = [words, 'sqlnb_cjk'|sql], [words, 'sqlnb_cjk'|sql] %}
{% for piece in pieces %}
{% set _ = names.append('sqlnb_phrases_{}'|sql(loop.index)), columns.append('{} AS sqlnb_phrases_{}'|sql(piece, loop.index)) %}
{% endfor %}
{% set listed = _select(carried, lists, rows) %}
{{ _select(carried, [_together(tally, names)], _select(carried, columns, listed) if pieces else listed) }}
{% endif %}
{% endmacro %}

{# The carried columns of `relation`, and sqlnb_tokens: the list of tokens in `cell`.
   If `loose`, it may also hold strings that are never tokens, which saves a pass when a join will drop them anyway. #}
{% macro tokenised(tally, input, relation, carried, cell, loose=false) %}
{% if input.reading == 'list' %}
{% set items %}
SELECT {{ (carried + ['{} AS sqlnb_items'|sql(d.filter(cell, 'item IS NOT NULL'|sql))])|join }}
FROM {{ relation }}
WHERE {{ cell }} IS NOT NULL
{% endset %}
{{ _select(carried, [_together(tally, ['sqlnb_items'|sql])], items) }}
{% else %}
{{ _from_text(tally, relation, carried, cell, loose) }}
{% endif %}
{% endmacro %}

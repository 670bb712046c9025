{# The evidence of gaussian features, which leaving one row out hardly moves: sqlnb_row, position, slot, evidence. #}
{% import 'model/smoothing.sql' as smoothing %}
{% import 'model/weights.sql' as weights %}
{% import 'predict/normals.sql' as normals %}
{% import 'read/terms.sql' as terms %}
{% set density = normals.log_density('x'|sql, 'mean'|sql, 'scale'|sql, 'constant'|sql) %}
{% set positions = [] %}
{% for tally in tallies %}{% set _ = positions.append((model.tally_ids[tally.name], tally.name, loop.index0)) %}{% endfor %}
SELECT sqlnb_row, position, slot, round(greatest({{ density }} - max({{ density }}) OVER (PARTITION BY sqlnb_row, position), -50) * 65536) / 65536 AS evidence
FROM (
    {{ terms.numbers(model, tallies, sample, ['sqlnb_row'|sql])|indent }}
) AS sqlnb_numbers
JOIN (
    {{ d.values({'tally': 'INTEGER'|sql, 'feature': d.text, 'position': 'INTEGER'|sql}, positions)|indent }}
) AS sqlnb_positions USING (tally)
JOIN (
    {{ weights.normals(gaussians)|indent }}
) AS sqlnb_normals USING (feature)
JOIN (
    {{ smoothing.classes(model)|indent }}
) AS sqlnb_classes USING (class)

{# The scoring query as a file of its own. A model's name holds only letters, digits and underscores. #}
{% import 'predict/query.sql' as scoring %}
{% set names = outputs|map(attribute='name')|list %}
-- The Naive Bayes model {{ name }}, exported by sqlnb. It gives each row of the table with its prediction.
-- A class is a slot, from 0, in sort order. Its score is ln prior + offset + the sum of weight * ln P(x | class).
-- sqlnb_inputs reads the columns, sqlnb_keys finds each one's evidence by slot, and sqlnb_scores adds it up.
{{ scoring.select(query, [d.carried_all([])], outputs, names|map('ident')|list) }}

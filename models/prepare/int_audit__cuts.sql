-- A cut is the lists that have some labels, such as those on one surface. It has a row for each of its contexts.
-- The cut with the key 0 is all the lists.
{% set settings = audit_settings() %}
{% set labels = label_columns(settings, list_attributes(), 'cuts') %}
{% set cuts = cut_rows(settings) %}
{% do refuse_too_many_cuts(cuts, labels) if labels and is_building() %}

select
    cuts.*,
    experiments.experiment_key,
    cast(dense_rank() over (order by {{ (['cuts.list_attributes'] + labels) | join(', ') }}) - 1 as integer) as cut_key
from ({{ cuts }}) as cuts
inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments on cuts.experiment = experiments.experiment

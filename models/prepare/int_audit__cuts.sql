-- A cut is the lists that have some labels, such as those on one surface. It has a row for each of its contexts.
-- The cut with the offset 0 is all the lists.
{% set settings = audit_settings() %}
{% set labels = label_columns(settings, list_attributes(), 'cuts') %}
{% set cuts = cut_rows(settings) %}
{% do refuse_too_many_cuts(cuts, labels) if labels and is_building() %}

select
    cuts.*,
    experiments.experiment_key,
    cast(2000000 * (dense_rank() over (order by {{ (['cuts.list_attributes'] + labels) | join(', ') }}) - 1) as integer)
        as key_offset
from ({{ cuts }}) as cuts
inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments on cuts.experiment = experiments.experiment

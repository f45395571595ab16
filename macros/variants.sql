{# A reading with a history of its own has one for each history of its experiment, which is its parent. #}
{% macro reading_histories() -%}
    {%- set experiments, folds = ref('bias_audit', 'int_audit__experiments'), ref('bias_audit', 'int_audit__folds') -%}
    select
        readings.experiment_key,
        readings.kind,
        parents.history_key as parent_key,
        {{ next_number('readings.kind, parents.history_key', [experiments, folds]) }} as history_key
    from {{ ref('bias_audit', 'int_audit__readings') }} as readings
    inner join (
        select experiment_key, experiment_key as history_key from {{ experiments }}
        union all
        select experiment_key, history_key from {{ folds }}
    ) as parents on readings.experiment_key = parents.experiment_key
    where readings.has_own_history
{%- endmacro %}


{# Keeps the rows of the sampled users. #}
{% macro join_sampled(rows) -%}
    inner join {{ ref('bias_audit', 'int_audit__sampled_users') }} as sampled
        on {{ rows }}.segment_key = sampled.segment_key and {{ rows }}.user_key = sampled.user_key
{%- endmacro %}

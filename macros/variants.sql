{# A reading with a history of its own has one for each history of its experiment, which is its parent. #}
{% macro reading_histories() -%}
    {%- set experiments, folds = ref('bias_audit', 'int_audit__experiments'), ref('bias_audit', 'int_audit__folds') -%}
    select
        readings.experiment_key,
        readings.kind,
        readings.place,
        parents.history_key as parent_key,
        {{ next_number('readings.kind, readings.place, parents.history_key', [experiments, folds]) }} as history_key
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


{# The sampled events, once for each column of the history that could say what kind of row each is. #}
{% macro events_by_column() -%}
    {%- set events, columns = ref('bias_audit', 'int_audit__sampled_events'), searched_columns('interactions') -%}
    {%- for column, name in (columns or {'null': none}).items() %}
    {{ 'union all' if not loop.first }}
    select
        experiment_key,
        user_key,
        item_key,
        '{{ column }}' as staged,
        {{ as_text(text_literal(name)) }} as column_name,
        {{ as_text(column) }} as spelling,
        lower({{ as_text(column) }}) as kind
    from {{ events }}
    {{ 'where false' if not columns }}
    {%- endfor %}
{%- endmacro %}

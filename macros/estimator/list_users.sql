{# Who is audited, with their n choices and m slots: the users who have both, so that the two sides of a disparity cover
   the same people. Fixed shares need no choices, and n is then null. One row per view, cut, history and user. #}
{% macro list_users_of(slots, history_sizes, views) -%}
    {%- set user = 'view_key, cut_key, experiment_key, history_key, user_key, segment_key, audience_key' -%}
with

each_list as (
    select
        {{ user }},
        count(*) as slot_count,
        sum(amount) as amount,
        sum(amount * amount) as squared_amount
    from ({{ in_each_cut(slots) }}) as cut_slots
    where is_audited
    group by {{ user }}, served_at, context_key
),

shown as (
    select
        {{ user }},
        cast(sum(slot_count) as bigint) as slot_count,
        count(*) as list_count,
        sum(amount) as amount,
        sum(squared_amount) as squared_amount
    from each_list
    group by {{ user }}
),

audited as (
    select
        shown.*,
        case when experiments.yardstick = 'history' then chosen.n end as n,
        chosen.effective_n,
        views.replicate_count,
        -- What the user's slots are multiplied by. A view that pools replicates shows their mean.
        case
            when experiments.user_weight = 'equal'
                then 1 / sum(shown.amount) over (partition by shown.view_key, shown.cut_key, shown.user_key)
            else {{ ratio(1, 'views.replicate_count') }}
        end as slot_scale
    from shown
    left join {{ history_sizes }} as chosen on shown.history_key = chosen.history_key and shown.user_key = chosen.user_key
    inner join {{ views }} as views on shown.view_key = views.view_key
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on shown.experiment_key = experiments.experiment_key
    where (chosen.n > 0 or experiments.yardstick != 'history') and shown.amount > 0
)

select
    {{ user }},
    n,
    effective_n,
    slot_scale * amount as m,
    slot_scale,
    {{ ratio('slot_count', 'replicate_count') }} as slot_count,
    list_count,
    -- What one slot of each of the user's lists counts, added up.
    list_count * replicate_count * slot_scale * squared_amount / amount as list_amount
from audited
{%- endmacro %}

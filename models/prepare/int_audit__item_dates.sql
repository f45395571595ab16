-- The items that have dates: whether each was available while an experiment's lists were served, and whether it
-- came after the history ended. Where the lists have no times, every item counts as available.
{% set settings, is_needed = audit_settings(), 'false' if has_no_dates() else 'true' %}

with

experiments as (select * from {{ ref('bias_audit', 'int_audit__experiments') }}),

periods as (
    select
        experiments.experiment_key,
        min(lists.served_at) as first_served_at,
        max(lists.served_at) as last_served_at
    from {{ ref('bias_audit', 'stg_audit__served_lists') }} as lists
    inner join experiments on coalesce(lower(lists.experiment) = lower(experiments.experiment), true)
    where {{ is_needed }} and {{ is_in_period('lists.served_at', 'experiments', settings) }}
    group by experiments.experiment_key
),

histories as (
    select
        window_key,
        max(occurred_at) as last_occurred_at
    from {{ ref('bias_audit', 'int_audit__events') }}
    where {{ is_needed }}
    group by window_key
)

select
    experiments.experiment_key,
    items.item_key,
    {{ widest_dates('stated') }},
    bool_or({{ is_available('stated', 'periods.first_served_at', 'periods.last_served_at') }}) as is_available,
    -- Null where that cannot be told.
    bool_and(stated.available_from > histories.last_occurred_at) as is_new,
    count(periods.first_served_at) > 0 as has_timed_lists
from {{ ref('bias_audit', 'stg_audit__items') }} as stated
inner join {{ ref('bias_audit', 'int_audit__items') }} as items on stated.item_id = items.item_id
cross join experiments
left join periods on experiments.experiment_key = periods.experiment_key
left join histories on experiments.window_key = histories.window_key
where stated.available_from is not null or stated.available_until is not null
group by experiments.experiment_key, items.item_key

-- Where what could be shown, or could have been chosen, puts an algorithm's verdicts in doubt. A row without a category
-- is about them all. See docs/yardsticks.md.
{% set has_dates = not has_no_dates() %}

with

settings as (select * from {{ ref('bias_audit', 'stg_audit__settings') }}),

weights as (select * from {{ ref('bias_audit', 'int_audit__catalog') }}),

dates as (select * from {{ ref('bias_audit', 'int_audit__item_dates') }}),

slots as (
    select
        slots.*,
        algorithms.is_served,
        experiments.yardstick,
        experiments.category_by = 'popularity' as is_by_popularity
    from {{ ref('bias_audit', 'int_audit__slots') }} as slots
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on slots.view_key = algorithms.view_key
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on slots.experiment_key = experiments.experiment_key
    where {{ has_dates or audit_settings().has_popularity or not blocks_nothing() }} and slots.is_audited
),

-- Without dates, an item that nobody chose may as well be new. That is said where it decides a category.
new_items as (
    select
        slots.view_key,
        {{ ratio(count_if(
            'case when slots.is_by_popularity then weights.is_unranked and dates.is_new is not false else dates.is_new end'
        ), 'count(*)') }} as share,
        bool_or(slots.is_by_popularity) as can_hide
    from slots
    inner join weights on {{ same(['experiment_key', 'item_key'], 'slots', 'weights') }} and weights.is_first_row
    left join dates on {{ same(['experiment_key', 'item_key'], 'slots', 'dates') }}
    where slots.is_served and (slots.yardstick = 'history' or slots.is_by_popularity)
    group by slots.view_key
),

closed_items as (
    select * from {{ ref('bias_audit', 'int_audit__audience_items') }}
    where not is_own
),

-- Among the users to whom something was closed. A single item that is gone can fill a fixed share, and so counts there.
shown_anyway as (
    select
        slots.view_key,
        {{ ratio(count_if(
            "closed_items.item_key is not null or (slots.yardstick != 'history' and not "
            ~ is_available('dates', 'slots.served_at', 'slots.served_at') ~ ')'
        ), 'count(*)') }} as share
    from slots
    left join closed_items on {{ same(['audience_key', 'item_key'], 'slots', 'closed_items') }}
    left join dates on {{ same(['experiment_key', 'item_key'], 'slots', 'dates') }}
    where
        ({{ has_dates }} and slots.yardstick != 'history')
        or slots.audience_key in (select closed.audience_key from closed_items as closed)
    group by slots.view_key
),

-- From when a category's first item came until its last one went. One that is too small to be a finding is passed over.
seasons as (
    select
        cells.view_key,
        cells.category,
        {{ widest_dates('dates') }}
    from {{ ref('bias_audit', 'int_audit__estimates') }} as cells
    inner join weights on cells.category_key = weights.category_key
    left join dates on {{ same(['experiment_key', 'item_key'], 'weights', 'dates') }}
    cross join settings
    where
        {{ has_dates }} and cells.group_attribute = 'all' and cells.expected_preference_ratio > 0
        and cells.expected_preference_ratio >= {{ least_change('cells', 'settings') }}
        and cells.view_key in (select slots.view_key from slots)
    group by cells.view_key, cells.category
),

hours as (
    select
        view_key,
        min(served_at) as first_served_at,
        max(served_at) as last_served_at,
        {{ ratio('count(*)', 'sum(count(*)) over (partition by view_key)') }} as share
    from slots
    where {{ has_dates }}
    group by view_key, date_trunc('hour', served_at)
)

select
    view_key,
    'new_items' as caveat,
    {{ as_text('null') }} as category,
    share as measured,
    can_hide
from new_items
where share >= {{ many_new_items() }}

union all
select
    shown_anyway.view_key,
    'unavailable_shown' as caveat,
    null as category,
    shown_anyway.share as measured,
    true as can_hide
from shown_anyway
cross join settings
where shown_anyway.share > 0 and shown_anyway.share >= {{ least_move('settings') }}

union all
select
    seasons.view_key,
    'partly_available' as caveat,
    seasons.category,
    sum(hours.share) as measured,
    true as can_hide
from seasons
inner join hours on seasons.view_key = hours.view_key
cross join settings
where not {{ is_available('seasons', 'hours.first_served_at', 'hours.last_served_at') }}
group by seasons.view_key, seasons.category, settings.tolerance
having sum(hours.share) > settings.tolerance / 2

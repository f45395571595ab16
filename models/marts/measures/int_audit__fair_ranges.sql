-- The excess that is fair, for each view and category: from 0 to the drift, and the tolerance beyond both. It is the
-- same for every group. See docs/method.md.
with

settings as (select * from {{ ref('bias_audit', 'stg_audit__settings') }}),

-- A drift that is far less sure than the lists' own excess could excuse anything.
drift as (
    select
        lists.view_key,
        drift.category_key,
        -- Earlier lists may have caused it, so it excuses at most a factor of 3/2 either way.
        least(greatest(drift.excess_quotient, {{ ratio(2, 3) }}), 1.5) - 1 as drift,
        coalesce(drift.excess_margin, 0) as drift_margin
    from {{ ref('bias_audit', 'int_audit__drift') }} as drift
    inner join {{ ref('bias_audit', 'int_audit__estimates') }} as lists
        on drift.category_key = lists.category_key and lists.group_attribute = 'all'
    cross join settings
    where
        coalesce(drift.excess_margin, 3.6888795 / drift.missed_chances)
        <= 2 * greatest(settings.tolerance, coalesce(lists.excess_margin, 0))
),

views as (
    select
        orders.*,
        case
            when experiments.yardstick != 'history' then 'fixed_shares'
            when not settings.allow_drift then 'not_allowed'
            when not orders.has_times then 'no_times'
            when orders.has_random_folds then 'random_folds'
            when orders.view_key not in (select drift.view_key from drift) then 'too_few_users'
        end as no_drift_reason,
        settings.tolerance
    from {{ ref('bias_audit', 'int_audit__view_orders') }} as orders
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on orders.experiment_key = experiments.experiment_key
    cross join settings
),

allowed as (
    select
        views.*,
        categories.category_key,
        categories.category,
        categories.yardstick,
        drift.drift,
        drift.drift_margin,
        case when drift.drift < 0 then drift.drift else 0 end as drift_down,
        case when drift.drift > 0 then drift.drift else 0 end as drift_up
    from views
    inner join {{ ref('bias_audit', 'int_audit__catalog') }} as categories
        on views.experiment_key = categories.experiment_key and categories.is_first_item
    left join drift
        on
            views.view_key = drift.view_key and categories.category_key = drift.category_key
            and views.no_drift_reason is null
)

-- A floor or a ceiling has no tolerance, and only one side.
select
    view_key,
    category_key,
    category,
    yardstick,
    no_drift_reason,
    drift,
    drift_margin,
    drift_down,
    drift_up,
    case yardstick when 'at_most' then null when 'at_least' then 0 else drift_down - tolerance * (1 + drift_down) end
        as fair_low,
    case yardstick when 'at_least' then null when 'at_most' then 0 else drift_up + tolerance * (1 + drift_up) end
        as fair_high
from allowed

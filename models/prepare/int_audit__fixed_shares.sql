-- The share of an audience's slots that a category is owed, where the yardstick is the catalogue or a target.
-- A category that has no item to show to the audience is owed nothing, and has no row. See docs/yardsticks.md.
with

weights as (
    select * from {{ ref('bias_audit', 'int_audit__catalog') }}
    where experiment_key in (
        select experiments.experiment_key from {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        where experiments.yardstick != 'history'
    )
),

-- An id that only a log has is no part of the catalogue.
stock as (
    select
        weights.*,
        case when weights.is_first_row then 1 else 0 end as item_count
    from weights
    inner join {{ ref('bias_audit', 'int_audit__items') }} as items on weights.item_key = items.item_key
    left join {{ ref('bias_audit', 'int_audit__item_dates') }} as dates
        on {{ same(['experiment_key', 'item_key'], 'weights', 'dates') }}
    where items.is_in_catalog and dates.is_available is not false
),

audiences as (
    select distinct
        experiment_key,
        audience_key
    from {{ ref('bias_audit', 'int_audit__audiences') }}
),

-- The whole stock, less the items that are closed to the audience. Its own items move from `other` to `own`.
parts as (
    select
        audiences.audience_key,
        whole.category_key,
        whole.weight,
        whole.row_count,
        whole.item_count
    from (
        select
            experiment_key,
            category_key,
            sum(weight) as weight,
            count(*) as row_count,
            sum(item_count) as item_count
        from stock
        where not is_own
        group by experiment_key, category_key
    ) as whole
    inner join audiences on whole.experiment_key = audiences.experiment_key

    union all
    select
        marked.audience_key,
        stock.category_key,
        case when stock.is_own then stock.weight else -stock.weight end as weight,
        case when stock.is_own then 1 else -1 end as row_count,
        case when marked.is_own then 0 else -stock.item_count end as item_count
    from {{ ref('bias_audit', 'int_audit__audience_items') }} as marked
    inner join audiences on marked.audience_key = audiences.audience_key
    inner join stock on audiences.experiment_key = stock.experiment_key and marked.item_key = stock.item_key
),

counted as (
    select
        audience_key,
        category_key,
        sum(row_count) as row_count,
        {{ ratio('sum(weight)', 'sum(sum(item_count)) over (partition by audience_key)') }} as catalog_share
    from parts
    group by audience_key, category_key
),

categories as (
    select
        *,
        case when yardstick = 'target' then target_share end as exact_share,
        abs(sum(case when yardstick = 'target' then target_share end) over (partition by experiment_key) - 1) < 1e-6
            as is_whole_mix
    from weights
    where is_first_item and yardstick is not null
)

select
    categories.experiment_key,
    counted.audience_key,
    counted.category_key,
    case
        when categories.yardstick = 'catalog' then counted.catalog_share
        -- With nothing of one's own to show, every slot is `other`.
        when categories.is_by_user and counted.catalog_share = 1 then 1
        -- Targets that add up to 1 are recounted over the categories that are left, as a history is.
        when categories.is_whole_mix and categories.exact_share > 0
            then categories.exact_share / sum(categories.exact_share) over (partition by counted.audience_key)
        else categories.target_share
    end as share
from counted
inner join categories on counted.category_key = categories.category_key
where counted.row_count > 0

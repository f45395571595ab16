-- A view is one set of lists set against one yardstick, and the core measures every view alike.
with

main_views as (
    select distinct
        view_key,
        experiment_key,
        cast(null as integer) as pooled_view_key,
        1 as replicate_count,
        has_several_histories
    from {{ ref('bias_audit', 'int_audit__served_views') }}

    -- No rows, unless something is trained.
    union all
    select
        view_key,
        experiment_key,
        pooled_view_key,
        replicate_count,
        has_several_histories
    from {{ ref('bias_audit', 'int_audit__trained_views') }}
),

-- Each has a twin under the negative key, which takes the same counts and weighs every user alike. That shows
-- whether a few users decide a verdict.
views as (
    select
        main_views.*,
        signs.sign,
        false as is_side_view,
        false as is_searched,
        false as splits_items
    from main_views
    cross join (values (1), (-1)) as signs (sign)

    -- For some of the users: the same lists read in other ways, and parts of them.
    union all
    select
        view_key,
        experiment_key,
        cast(null as integer) as pooled_view_key,
        replicate_count,
        has_several_histories,
        1 as sign,
        true as is_side_view,
        false as is_searched,
        splits_items
    from {{ ref('bias_audit', 'int_audit__side_views') }}

    union all
    select
        view_key,
        experiment_key,
        cast(null as integer) as pooled_view_key,
        replicate_count,
        has_several_histories,
        1 as sign,
        true as is_side_view,
        true as is_searched,
        false as splits_items
    from {{ ref('bias_audit', 'int_audit__searched_views') }}
)

-- Each cut of a view, such as its lists on one surface, is a view too.
select distinct
    views.sign * (views.view_key + cuts.key_offset) as view_key,
    views.sign * (views.pooled_view_key + cuts.key_offset) as pooled_view_key,
    views.view_key + cuts.key_offset as counted_view_key,
    views.sign < 0 as is_twin,
    views.is_side_view,
    views.is_searched,
    views.splits_items,
    views.experiment_key,
    views.replicate_count,
    views.has_several_histories
from views
inner join {{ ref('bias_audit', 'int_audit__cuts') }} as cuts on views.experiment_key = cuts.experiment_key

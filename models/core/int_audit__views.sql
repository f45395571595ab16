-- A view is one set of lists set against one yardstick, and the core measures every view alike.
with

views as (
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
)

-- Each has a twin under the negative key, which takes the same counts and weighs every user alike. That shows
-- whether a few users decide a verdict.
select
    signs.sign * views.view_key as view_key,
    signs.sign * views.pooled_view_key as pooled_view_key,
    views.view_key as counted_view_key,
    signs.sign < 0 as is_twin,
    false as is_side_view,
    false as splits_items,
    views.experiment_key,
    views.replicate_count,
    views.has_several_histories
from views
cross join (values (1), (-1)) as signs (sign)

-- The same lists read in other ways, for some of the users.
union all
select
    view_key,
    cast(null as integer) as pooled_view_key,
    view_key as counted_view_key,
    false as is_twin,
    true as is_side_view,
    splits_items,
    experiment_key,
    replicate_count,
    has_several_histories
from {{ ref('bias_audit', 'int_audit__side_views') }}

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

select
    view_key,
    pooled_view_key,
    view_key as counted_view_key,
    false as is_twin,
    experiment_key,
    replicate_count,
    has_several_histories
from views

-- Each has a twin that takes the same counts and weighs every user alike, to see whether a few decide a verdict.
union all
select
    -view_key as view_key,
    -pooled_view_key as pooled_view_key,
    view_key as counted_view_key,
    true as is_twin,
    experiment_key,
    replicate_count,
    has_several_histories
from views

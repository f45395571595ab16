-- Each algorithm's lists under each reading that can differ for them. Only checks and caveats read these views.
with

served as (
    select
        served.view_key,
        max(served.rank) > 1 and count(coalesce(served.given_rank, served.score)) > 0 as has_order,
        count(served.given_rank) = 0 and count(served.score) > 0 and count(served.fold) = 0
        and max(served.rank) > max(experiments.list_length) as is_cut_by_score
    from {{ ref('bias_audit', 'int_audit__served') }} as served
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on served.experiment_key = experiments.experiment_key
    group by served.view_key
),

algorithms as (
    select distinct
        views.view_key,
        views.experiment_key,
        1 as replicate_count,
        views.has_several_histories,
        served.has_order,
        served.is_cut_by_score
    from {{ ref('bias_audit', 'int_audit__served_views') }} as views
    inner join served on views.view_key = served.view_key

    union all
    select
        view_key,
        experiment_key,
        replicate_count,
        has_several_histories,
        true as has_order,
        false as is_cut_by_score
    from {{ ref('bias_audit', 'int_audit__trained_views') }}
    where is_published
)

select
    readings.*,
    cast(readings.key_offset + algorithms.view_key as integer) as view_key,
    algorithms.view_key as main_view_key,
    algorithms.replicate_count,
    algorithms.has_several_histories,
    readings.reading = 'split_labels' as splits_items
from algorithms
inner join {{ ref('bias_audit', 'int_audit__readings') }} as readings
    on algorithms.experiment_key = readings.experiment_key
where case readings.reading
    when 'top_slots' then algorithms.has_order
    when 'reversed_scores' then algorithms.is_cut_by_score
    else true
end

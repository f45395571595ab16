-- One row for each spelling of a served algorithm, and experiment that the lists name.
with

served as (
    select
        coalesce(algorithm, 'served') as algorithm,
        coalesce(experiment, '') as named_experiment,
        item_id,
        rank,
        score,
        fold
    from {{ ref('bias_audit', 'input_audit__served_lists') }}
),

labels as (
    {{ commonest_spellings('served', 'algorithm') }}
),

summaries as (
    select
        algorithm,
        named_experiment,
        count(*) as row_count,
        count(fold) as folded_count,
        min(fold) as lowest_fold,
        max(fold) as highest_fold,
        min(case when item_id not in ('-1', '-1.0') then rank end) as lowest_rank,
        {{ count_if('rank = 0') }} as rank_zero_count,
        {{ count_if('rank = 1') }} as rank_one_count,
        {{ count_if("item_id not in ('-1', '-1.0') and rank is null and score is null") }}
            as unranked_count
    from served
    group by algorithm, named_experiment
)

select
    cast(dense_rank() over (order by labels.label, lower(summaries.named_experiment)) as integer)
        as served_key,
    labels.spelling,
    labels.label as algorithm,
    summaries.named_experiment,
    summaries.row_count,
    summaries.folded_count,
    summaries.lowest_fold,
    summaries.highest_fold,
    summaries.unranked_count,
    summaries.rank_zero_count,
    summaries.rank_one_count,
    min(summaries.lowest_rank) over (partition by labels.label) as lowest_rank
from summaries
inner join labels on summaries.algorithm = labels.spelling

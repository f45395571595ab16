-- A view for each served algorithm in each experiment that audits it, with how it ranks. It has a row for
-- each spelling of its name.
{% set settings = audit_settings() %}
{% set entry = settings.inputs.get('served_lists', {}) %}
{% set padding = text_literal(entry.get('padding', '-1')) %}
{% set stated_rank = 'case when item_id != ' ~ padding ~ ' or (item_id is not null and rank >= 0) then rank end' %}

with

ranks as (
    select
        coalesce(algorithm, 'served') as spelling,
        coalesce(experiment, '') as named_experiment,
        {{ stated_rank }} as rank,
        count(*) as row_count,
        count(fold) as folded_count,
        {{ count_if('item_id = ' ~ padding) }} as padding_id_count,
        {{ count_if('item_id = ' ~ padding ~ ' and coalesce(score, 0) <= 0') }} as unscored_padding_count,
        min(case when item_id = {{ padding }} then {{ bytewise('user_id') }} || ':' || item_id end) as padding_example,
        {{ count_if('item_id is distinct from ' ~ padding ~ ' and ' ~ is_masked('score', settings)) }} as masked_count,
        min(fold) as lowest_fold,
        max(fold) as highest_fold,
        {{ count_if('item_id != ' ~ padding ~ ' and rank is null and score is null') }}
            as unranked_count
    from {{ ref('bias_audit', 'stg_audit__served_lists') }}
    where {{ after_earliest('served_at', 'period_start', settings) }}
    group by coalesce(algorithm, 'served'), coalesce(experiment, ''), {{ stated_rank }}

    {% if settings.has_windows_only %}
        -- Of older lists only the names are read, to report an algorithm whose log has stopped.
        union all
        select distinct
            coalesce(algorithm, 'served') as spelling,
            coalesce(experiment, '') as named_experiment,
            cast(null as bigint) as rank,
            0 as row_count,
            0 as folded_count,
            0 as padding_id_count,
            0 as unscored_padding_count,
            {{ as_text('null') }} as padding_example,
            0 as masked_count,
            cast(null as bigint) as lowest_fold,
            cast(null as bigint) as highest_fold,
            0 as unranked_count
        from {{ ref('bias_audit', 'stg_audit__served_lists') }}
    {% endif %}
),

labels as (
    {{ commonest_spellings('ranks', 'spelling', 'sum(row_count)') }}
),

steps as (
    select
        labels.label,
        ranks.rank,
        ranks.rank - lag(ranks.rank) over (partition by labels.label order by ranks.rank) as step,
        sum(ranks.row_count) as row_count
    from ranks
    inner join labels on ranks.spelling = labels.spelling
    where ranks.rank is not null
    group by labels.label, ranks.rank
),

rankings as (
    select
        label,
        min(rank) as lowest_rank,
        max(rank) as highest_rank,
        count(*) as rank_count,
        max(row_count) as commonest_rank_count,
        sum(case when rank = 0 then row_count else 0 end) as rank_zero_count,
        sum(case when rank = 1 then row_count else 0 end) as rank_one_count,
        case when min(step) = max(step) then min(step) end as even_step
    from steps
    group by label
),

summaries as (
    select
        spelling,
        named_experiment,
        sum(row_count) as row_count,
        sum(folded_count) as folded_count,
        sum(padding_id_count) as padding_id_count,
        sum(unscored_padding_count) as unscored_padding_count,
        min(padding_example) as padding_example,
        sum(masked_count) as masked_count,
        min(lowest_fold) as lowest_fold,
        max(highest_fold) as highest_fold,
        sum(unranked_count) as unranked_count
    from ranks
    group by spelling, named_experiment
)

select
    cast(dense_rank() over (
        order by experiments.experiment_key, labels.label, lower(summaries.named_experiment)
    ) as integer) as view_key,
    experiments.experiment_key,
    labels.label as algorithm,
    summaries.*,
    coalesce(
        min(summaries.lowest_fold) over (partition by labels.label)
        < max(summaries.highest_fold) over (partition by labels.label), false
    ) as has_several_histories,
    rankings.lowest_rank,
    rankings.highest_rank,
    rankings.rank_count,
    rankings.commonest_rank_count,
    rankings.rank_zero_count,
    rankings.rank_one_count,
    rankings.even_step,
    -- 10, 20, 30 is an order with room left in it, and not a log of every tenth place.
    {% if entry.ranks %}
        {{ 'true' if entry.ranks == 'order' else 'false' }} as is_order_only
    {% else %}
        coalesce(rankings.even_step % 10 = 0 and rankings.lowest_rank in (0, rankings.even_step), false)
            as is_order_only
    {% endif %}
from summaries
inner join labels on summaries.spelling = labels.spelling
left join rankings on labels.label = rankings.label
-- Lists that name an unknown experiment keep their row, for the check that refuses them.
left join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
    on lower(summaries.named_experiment) in ('', lower(experiments.experiment))

-- With several seeds, the strengths are compared on the first.
with

-- With nothing re-ranked, this spares a join of every slot to itself.
reranked as (
    select * from {{ ref('bias_audit', 'int_audit__slots') }}
    where {{ audit_settings().rerankers | length > 0 }}
),

scores as (
    select * from {{ ref('bias_audit', 'int_audit__score_estimates') }}
    where basis = 'own'
),

sweeps as (
    select
        sweep.view_key,
        sweep.experiment,
        sweep.algorithm,
        sweep.base,
        sweep.swept_strength as strength,
        base.view_key as base_key
    from {{ ref('bias_audit', 'int_audit__trained_views') }} as sweep
    inner join {{ ref('bias_audit', 'int_audit__fits') }} as base
        on sweep.experiment = base.experiment and sweep.base = base.algorithm
    where sweep.swept_strength is not null and coalesce(base.seed = {{ audit_settings().seed }}, true)
),

changes as (
    select
        {{ group_of('slots') }},
        {{ changed_share('original') }} as changed_share
    from sweeps
    inner join ({{ in_each_cut('reranked') }}) as slots on sweeps.view_key = slots.view_key
    left join reranked as original
        on sweeps.base_key = original.view_key and {{ same_slot('slots', 'original', 'item_key') }}
    {{ join_groups('slots') }}
    group by {{ group_of('slots') }}
),

disparities as (
    select
        cells.view_key,
        cells.group_attribute,
        cells.user_group,
        max(cells.user_count) as user_count,
        avg({{ judged_excess('cells', 'settings') }}) as mean_absolute_excess_disparity,
        max({{ judged_excess('cells', 'settings') }}) as max_absolute_excess_disparity,
        {{ count_if(is_finding('cells', 'settings')) }} as finding_count
    from {{ ref('bias_audit', 'int_audit__cells') }} as cells
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
    group by cells.view_key, cells.group_attribute, cells.user_group
),

measured as (
    select
        sweeps.experiment,
        sweeps.algorithm,
        sweeps.base,
        sweeps.strength,
        disparities.*,
        calibration.score as miscalibration,
        accuracy.score as ndcg,
        {{ lost_share('accuracy.score', 'base_accuracy.score') }} as ndcg_loss_share,
        changes.changed_share,
        slopes.slope as taste_slope,
        sum(disparities.finding_count) over (partition by sweeps.view_key) = 0 as is_within_policy
    from sweeps
    inner join disparities on sweeps.view_key = disparities.view_key
    inner join changes on {{ same_group('disparities', 'changes') }}
    left join {{ ref('bias_audit', 'int_audit__taste_slopes') }} as slopes on {{ same_group('disparities', 'slopes') }}
    left join scores as calibration
        on {{ same_group('disparities', 'calibration') }} and calibration.measure = 'miscalibration'
    left join scores as accuracy on {{ same_group('disparities', 'accuracy') }} and accuracy.measure = 'ndcg'
    left join scores as base_accuracy
        on
            sweeps.base_key = base_accuracy.view_key and base_accuracy.measure = 'ndcg'
            and {{ same(['group_attribute', 'user_group'], 'disparities', 'base_accuracy') }}
)

select
    experiment,
    algorithm,
    base,
    strength,
    group_attribute,
    user_group,
    user_count,
    mean_absolute_excess_disparity,
    max_absolute_excess_disparity,
    miscalibration,
    ndcg,
    ndcg_loss_share,
    changed_share,
    finding_count,
    is_within_policy,
    -- The cost is everyone's loss of nDCG or, with nothing held out, the share of slots changed.
    is_within_policy and view_key = first_value(view_key) over (
        partition by experiment, algorithm
        order by
            is_within_policy desc, group_attribute = 'all' desc, coalesce(ndcg_loss_share, changed_share) asc,
            strength asc
    ) as is_cheapest,
    taste_slope
from measured

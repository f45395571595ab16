with

measures as (select * from {{ ref('bias_audit', 'int_audit__paper_measures') }}),

seeds as (
    select -1 as seed
    union distinct
    select seed from measures
    where seed is not null
),

compared as (
    select
        claims.*,
        seeds.seed,
        measures.measured - case when claims.less_measure is null then 0 else others.measured end
            as measured
    from {{ ref('bias_audit', 'audit_paper_claims') }} as claims
    cross join seeds
    left join measures on claims.measure = measures.measure and coalesce(measures.seed, seeds.seed) = seeds.seed
    left join measures as others
        on claims.less_measure = others.measure and coalesce(others.seed, seeds.seed) = seeds.seed
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
    where settings.preset = 'paper'
),

judged as (
    select
        *,
        case
            when measured is null then 'not_measured'
            when coalesce(measured > low, true) and coalesce(measured < high, true) then 'reproduced'
            -- A known slip excuses a difference only if we measure the corrected figure.
            when slip_reason is not null and coalesce(abs(measured - slip_value) < 0.0005, true)
                then 'paper_slip'
            else 'not_reproduced'
        end as status
    from compared
)

select
    experiment,
    claim,
    claim_number,
    printed,
    measured,
    rule,
    status,
    case when status = 'paper_slip' then slip_reason end as reason,
    position,
    {{ count_if('seed >= 0') }} over (partition by position) as seed_count,
    {{ count_if("seed >= 0 and status = 'reproduced'") }} over (partition by position) as reproduced_seed_count
from judged
qualify seed = -1

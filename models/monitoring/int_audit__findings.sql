{% set keys = ['experiment', 'algorithm', 'group_attribute', 'user_group', 'category'] %}

with

judged as (select * from {{ ref('bias_audit', 'int_audit__judged_cells') }}),

previous as (select * from {{ ref('bias_audit', 'int_audit__previous_cells') }}),

listed as (
    select {{ keys | join(', ') }}, finding_status as status, finding_direction as direction
    from judged
    where finding_status is not null

    -- An open finding whose algorithm, group or category has gone is listed once more.
    union all
    select
        previous.{{ keys | join(', previous.') }},
        'unconfirmed' as status,
        previous.finding_direction as direction
    from previous
    left join judged on {{ same_mart_cell('previous', 'judged') }}
    where previous.is_open and previous.is_from_previous_run and previous.is_same_measure and judged.experiment is null
),

-- Of several acceptances, the one that lasts longest counts.
acceptances as (
    select
        listed.*,
        accepted.reason,
        accepted.expires,
        row_number() over (
            partition by listed.{{ keys | join(', listed.') }}
            order by accepted.expires desc, accepted.reason asc
        ) as place
    from listed
    left join {{ ref('bias_audit', 'stg_audit__accepted') }} as accepted
        on {{ accepts('accepted', 'listed') }}
),

described as (
    select
        acceptances.*,
        settings.run_id,
        settings.fail_on,
        judged.verdict,
        judged.user_count,
        judged.expected_preference_ratio,
        judged.output_preference_ratio,
        judged.excess_disparity,
        judged.excess_ci_low,
        judged.excess_ci_high,
        judged.q_value,
        judged.caveats,
        judged.user_count * abs(judged.output_preference_ratio - judged.expected_preference_ratio)
            as impact,
        previous.run_id as previous_run_id,
        case when previous.is_same_measure then previous.excess_disparity end as previous_excess_disparity,
        experiments.period_start,
        experiments.period_end,
        coalesce(previous.settings_fingerprint != experiments.settings_fingerprint, false)
            as has_settings_changed,
        {{ has_shrunk('acceptances') }} as has_input_shrunk,
        coalesce(acceptances.expires >= settings.run_at, false) as is_accepted,
        acceptances.status in ('new', 'worsened', 'persisting') as is_confirmed
    from acceptances
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on acceptances.experiment = experiments.experiment
    left join judged on {{ same_mart_cell('acceptances', 'judged') }}
    left join previous on {{ same_mart_cell('acceptances', 'previous') }}
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
    where acceptances.place = 1
)

select
    experiment,
    algorithm,
    group_attribute,
    user_group,
    category,
    verdict,
    status,
    user_count,
    expected_preference_ratio,
    output_preference_ratio,
    excess_disparity,
    excess_ci_low,
    excess_ci_high,
    q_value,
    impact,
    previous_excess_disparity,
    has_settings_changed,
    has_input_shrunk,
    is_accepted,
    reason as accepted_reason,
    expires as accepted_until,
    not is_accepted and case fail_on
        -- A gate must not open merely because the input is cut short.
        when 'any' then is_confirmed or has_input_shrunk
        -- When an acceptance runs out, its finding is news again.
        when 'new' then status in ('new', 'worsened') or (is_confirmed and expires is not null)
        else false
    end as is_breach,
    period_start,
    period_end,
    run_id,
    previous_run_id,
    caveats,
    direction
from described

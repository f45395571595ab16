-- The days on which each problem was at its worst, where those are not the whole log.
with

subjects as (
    select
        *,
        case when direction = 'up' then 1 else -1 end as side
    from {{ ref('bias_audit', 'int_audit__story_members') }}
    where is_subject
),

periods as (
    select
        subjects.story_id,
        1 as precedence,
        changes.first_day,
        cast(null as date) as last_day,
        changes.excess_after as excess_within,
        changes.excess_before as excess_outside,
        changes.excess_after as latest_excess,
        changes.is_diluted
    from subjects
    inner join {{ ref('bias_audit', 'disparity_changes') }} as changes on {{ same_mart_cell('subjects', 'changes') }}

    union all
    select
        subjects.story_id,
        case when subjects.found_as = 'spike' then 0 else 2 end as precedence,
        spikes.first_day,
        spikes.last_day,
        spikes.excess_within,
        spikes.excess_outside,
        spikes.excess_after as latest_excess,
        false as is_diluted
    from subjects
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms
        on {{ same(['experiment', 'algorithm'], 'subjects', 'algorithms') }}
    inner join {{ ref('bias_audit', 'int_audit__spikes') }} as spikes
        on
            algorithms.view_key = spikes.view_key and spikes.is_found
            and {{ same(['group_attribute', 'user_group', 'category'], 'subjects', 'spikes') }}

    union all
    select
        story_id,
        1 as precedence,
        first_day,
        last_day,
        excess_within,
        excess_outside,
        coalesce(excess_after, excess_within) as latest_excess,
        false as is_diluted
    from {{ ref('bias_audit', 'int_audit__split_periods') }}
),

sided as (
    select
        periods.*,
        (periods.excess_within - periods.excess_outside) * subjects.side > 0 as is_towards,
        periods.excess_within * subjects.side > greatest(2 * periods.excess_outside * subjects.side, 0) as holds_most,
        periods.latest_excess * subjects.side <= settings.tolerance as is_over
    from periods
    inner join subjects on periods.story_id = subjects.story_id
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
),

-- A change is a problem's start if the other days had under half of it, or hide it. It has an end only if the latest
-- days are fair.
turned as (
    select
        *,
        row_number() over (partition by story_id order by precedence) as place
    from sided
    where case
        when precedence = 0 then true
        when last_day is not null then holds_most and is_over
        when is_towards then holds_most or is_diluted
        else is_over
    end
),

latest_changes as (
    select
        story_id,
        max(case when last_day is null then first_day else last_day + 1 end) as steady_since
    from periods
    group by story_id
),

earlier as (
    {{ earlier_members() }}
)

select
    subjects.story_id,
    coalesce(case when turned.is_towards then turned.first_day end, cast(earlier.first_day as date)) as first_day,
    case when turned.is_towards then turned.last_day else turned.first_day - 1 end as last_day,
    case when turned.is_towards then turned.excess_within else turned.excess_outside end as excess_within,
    case when turned.is_towards then turned.excess_outside else turned.excess_within end as excess_outside,
    latest_changes.steady_since
from subjects
left join latest_changes on subjects.story_id = latest_changes.story_id
left join turned on subjects.story_id = turned.story_id and turned.place = 1
left join earlier on subjects.story_id = earlier.story_id and earlier.is_subject

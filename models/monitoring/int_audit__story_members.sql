-- Each sighting and each closed finding, with the id of its problem. A problem keeps its id from run to run.
{% set cell = of_a_group() + ['category'] %}
{% set flags = ['is_worse_than_baseline', 'is_breach', 'is_new', 'is_accepted'] %}
{% set acceptance = ['accepted_reason', 'accepted_until', 'accepted_excess'] %}

with

live as (select * from {{ ref('bias_audit', 'int_audit__gathered') }}),

judged as (select * from {{ ref('bias_audit', 'int_audit__judged') }}),

earlier as (
    {{ earlier_members() }}
),

-- A problem goes on where its own category is still off the same way, in a slice that it had, unless it has
-- moved to another group of the same attribute.
links as (
    select
        heads.place_key as head_key,
        earlier.story_id,
        {{ count_if('earlier.is_subject and live.place_key = heads.place_key') }} * 1000000
        + {{ count_if('earlier.is_subject') }} * 1000 + count(*) as strength
    from live
    inner join live as heads
        on live.head_key = heads.place_key and {{ same(['category', 'direction'], 'live', 'heads') }}
    inner join earlier on {{ same(['place_key', 'direction'], 'live', 'earlier') }}
    inner join earlier as subjects
        on {{ same(['story_id', 'category', 'direction'], 'earlier', 'subjects') }} and subjects.is_subject
    where heads.group_attribute != subjects.group_attribute or heads.user_group = subjects.user_group
    group by heads.place_key, earlier.story_id
),

inherited as (
    select * from (
        select
            *,
            row_number() over (partition by head_key order by strength desc, story_id asc) as head_place,
            row_number() over (partition by story_id order by strength desc, {{ bytewise('head_key') }} asc)
                as story_place
        from links
    ) as placed
    where head_place = 1 and story_place = 1
),

-- A new id must not be one that an earlier problem still has.
named as (
    select
        live.*,
        coalesce(inherited.story_id, substring(md5(
            live.head_key || heads.direction || case when taken.story_id is null then '' else taken.run_id end
        ), 1, 12)) as story_id
    from live
    inner join live as heads on live.head_key = heads.place_key
    left join inherited on live.head_key = inherited.head_key
    left join earlier as taken
        on taken.story_id = substring(md5(live.head_key || heads.direction), 1, 12) and taken.is_subject
),

lingering as (
    select distinct earlier.story_id
    from earlier
    inner join judged on earlier.place_key = judged.place_key
    where judged.check_name = 'disparity' and judged.status in ('resolved', 'unconfirmed')
),

closed as (
    select
        judged.{{ (cell + ['place_key', 'direction', 'status']) | join(', judged.') }},
        judged.check_name as found_as,
        judged.gate_reason,
        1 as precedence,
        judged.{{ (['is_accepted'] + acceptance) | join(', judged.') }}
    from judged
    where judged.check_name = 'disparity' and judged.status in ('resolved', 'unconfirmed')

    -- A search has a status only for a whole attribute or group, which may still be raised for another problem. Any
    -- subject stays for as long as a finding of its problem is listed.
    union all
    select
        earlier.{{ (cell + ['place_key', 'direction']) | join(', earlier.') }},
        case when judged.status = 'unconfirmed' then judged.status else 'resolved' end as status,
        earlier.found_as,
        null as gate_reason,
        2 as precedence,
        judged.{{ (['is_accepted'] + acceptance) | join(', judged.') }}
    from earlier
    left join judged on {{ is_judged_by('earlier', 'judged') }} and judged.category is null
    left join lingering on earlier.story_id = lingering.story_id
    where
        earlier.is_subject and earlier.state != 'pending'
        and (lingering.story_id is not null or (judged.status is not null and earlier.state != 'resolved'))
),

-- A closed row stays with its problem, or with the one that has taken over that problem's subject.
returned as (
    select
        closed.*,
        coalesce(
            case when inherited.story_id is null then successors.story_id end, earlier.story_id,
            substring(
                md5(concat_ws('|', closed.experiment, closed.algorithm, closed.category, closed.direction)), 1, 12
            )
        ) as story_id,
        coalesce(earlier.is_subject, false) as was_subject,
        row_number() over (partition by closed.place_key order by closed.precedence) as place
    from closed
    left join live on closed.place_key = live.place_key and live.state != 'resolved'
    left join earlier on closed.place_key = earlier.place_key
    left join inherited on earlier.story_id = inherited.story_id
    left join earlier as subjects on earlier.story_id = subjects.story_id and subjects.is_subject
    left join named as successors on subjects.place_key = successors.place_key
    where live.place_key is null
),

members as (
    select
        named.{{ (cell + ['place_key', 'story_id', 'direction', 'state', 'found_as']) | join(', named.') }},
        named.{{ (flags + acceptance) | join(', named.') }},
        named.slot_share,
        named.share_change,
        named.period_share,
        case when named.place_key = named.head_key then 1 else 3 end as claim
    from named
    left join returned on named.place_key = returned.place_key and returned.place = 1
    where returned.place_key is null

    union all
    select
        {{ (cell + ['place_key', 'story_id', 'direction']) | join(', ') }},
        status as state,
        found_as,
        false as is_worse_than_baseline,
        gate_reason is not null as is_breach,
        false as is_new,
        coalesce(is_accepted, false) as is_accepted,
        {{ acceptance | join(', ') }},
        null as slot_share,
        null as share_change,
        null as period_share,
        case when was_subject then 2 else 4 end as claim
    from returned
    where place = 1
)

select
    *,
    row_number() over (
        partition by story_id
        order by claim asc, case when group_attribute = 'all' then 1 else 2 end asc, {{ bytewise('place_key') }} asc
    ) = 1 as is_subject
from members

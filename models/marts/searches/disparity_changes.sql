with

changes as (
    select
        steps.*,
        searches.q_value,
        searches.is_worse_than_baseline
    from {{ ref('bias_audit', 'int_audit__steps') }} as steps
    inner join {{ ref('bias_audit', 'int_audit__searches') }} as searches on {{ same_mart_cell('steps', 'searches') }}
    where searches.check_name = 'recent_change' and searches.is_found
),

-- The share of each day's slots that has each value of each column that can split the lists.
shares as (
    select
        labels.view_key,
        labels.first_attribute,
        labels.first_label,
        cast(labels.served_at as date) as served_on,
        dense_rank() over (partition by labels.view_key order by cast(labels.served_at as date)) as day_number,
        {{ as_float('count(*)') }} / sum(count(*)) over (
            partition by labels.view_key, labels.first_attribute, cast(labels.served_at as date)
        ) as share
    from {{ ref('bias_audit', 'int_audit__list_labels') }} as labels
    inner join {{ ref('bias_audit', 'int_audit__searched_views') }} as views
        on
            labels.view_key = views.parent_key and {{ same(['first_attribute', 'first_label'], 'labels', 'views') }}
            and views.second_attribute is null
    where
        labels.second_attribute is null and labels.served_at is not null
        and labels.view_key in (select changes.view_key from changes)
    group by labels.view_key, labels.first_attribute, labels.first_label, cast(labels.served_at as date)
),

-- The share that would have to change its value for the day to look like the one before.
turns as (
    select
        today.view_key,
        today.first_attribute,
        today.served_on,
        sum(greatest(today.share - coalesce(earlier.share, 0), 0)) as turned_share
    from shares as today
    left join shares as earlier
        on
            {{ same(['view_key', 'first_attribute', 'first_label'], 'today', 'earlier') }}
            and today.day_number - 1 = earlier.day_number
    where today.day_number > 1
    group by today.view_key, today.first_attribute, today.served_on
),

-- A column that turns every day, as a weekday does, explains no day.
unusual as (
    select * from (
        select
            *,
            sum(turned_share) over (partition by view_key, first_attribute) - turned_share as other_share,
            count(*) over (partition by view_key, first_attribute) - 1 as other_count
        from turns
    ) as compared
    where turned_share >= 0.2 - 1e-9 and turned_share * other_count >= 2 * other_share
),

coincidences as (
    select
        view_key,
        first_day,
        {{ joined_names('first_attribute') }} as names
    from (
        select distinct
            changes.view_key,
            changes.first_day,
            unusual.first_attribute
        from changes
        inner join unusual
            on
                changes.view_key = unusual.view_key
                and unusual.served_on between changes.first_day - 1 and changes.first_day + 1
    ) as near
    group by view_key, first_day
)

select
    changes.experiment,
    changes.algorithm,
    changes.group_attribute,
    changes.user_group,
    changes.category,
    changes.first_day,
    changes.excess_before,
    changes.excess_disparity as excess_after,
    changes.q_value,
    coincidences.names as coincides_with,
    abs(changes.excess_disparity - changes.excess_before) * changes.expected_preference_ratio as moved_share,
    changes.is_diluted,
    changes.is_worse_than_baseline
from changes
left join coincidences on {{ same(['view_key', 'first_day'], 'changes', 'coincidences') }}

-- The parts of each algorithm's lists that are searched: each day, and each slice by the lists' columns. All the
-- lists are a slice too, for the groups of users to be searched in. See docs/method.md.
{% set parts = ['first_attribute', 'first_label', 'second_attribute', 'second_label'] %}
{% set one_column = 'experiment_key, first_attribute' %}

with

-- A few users are enough to tell what kind of column each is.
labels as (
    select * from {{ ref('bias_audit', 'int_audit__list_labels') }}
    where is_among_few and not is_named
),

-- Runs that were each ranked from 1 are lists of their own.
lists as (
    select
        {{ one_column }},
        count(*) = 1 or (min(first_label) != max(first_label) and {{ count_if('rank = 1') }} < 2) as may_vary
    from labels
    group by {{ one_column }}, view_key, user_key, served_at, context_key
),

within_lists as (
    select {{ one_column }}
    from lists
    group by {{ one_column }}
    having 10 * {{ count_if('may_vary') }} > count(*)
),

by_item as (
    select
        {{ one_column }},
        {{ as_float('count(*)') }} as slot_count,
        sum(count(*)) over (partition by {{ one_column }}, item_key) as item_count,
        {{ ratio(
            'sum(count(*)) over (partition by %s, first_label)' % one_column,
            'sum(count(*)) over (partition by %s)' % one_column
        ) }} as label_share
    from labels
    group by {{ one_column }}, item_key, first_label
),

-- A column describes the item if it varies within lists, and two slots of one item differ in it less than half as
-- often as any two slots do.
of_items as (
    select
        by_item.experiment_key,
        by_item.first_attribute
    from by_item
    inner join within_lists on {{ same(['experiment_key', 'first_attribute'], 'by_item', 'within_lists') }}
    group by by_item.experiment_key, by_item.first_attribute
    having
        2 * sum(by_item.slot_count * (by_item.item_count - by_item.slot_count) / greatest(by_item.item_count - 1, 1))
        <= sum(case when by_item.item_count > 1 then by_item.slot_count * (1 - by_item.label_share) else 0 end)
),

-- A column that restates the day, as a partition's date does, is left to the search of days.
of_days as (
    select {{ one_column }}
    from (
        select
            {{ one_column }},
            count(distinct cast(served_at as date)) as day_count,
            min(cast(served_at as date)) as served_on
        from labels
        group by {{ one_column }}, first_label
    ) as by_label
    group by {{ one_column }}
    having max(day_count) = 1 and count(distinct served_on) = count(*) and count(*) > 2
),

-- A column copies the users' column of the same name if each of its values is nearly all one of theirs.
of_users as (
    select {{ one_column }}
    from (
        select
            labels.experiment_key,
            labels.first_attribute,
            users.label,
            {{ as_float('count(*)') }} / sum(count(*)) over (
                partition by labels.experiment_key, labels.first_attribute, labels.first_label
            ) as share,
            dense_rank() over (
                partition by labels.experiment_key, labels.first_attribute order by labels.first_label
            ) as label_number
        from labels
        inner join {{ ref('bias_audit', 'int_audit__user_labels') }} as users
            on
                labels.search_key = users.search_key
                and lower(labels.first_attribute) = 'served_lists.' || lower(users.attribute_name)
        group by labels.experiment_key, labels.first_attribute, labels.first_label, users.label
    ) as crossed
    group by {{ one_column }}
    having count(distinct case when share >= 0.9 then label end) = max(label_number)
),

no_splits as (
    select * from of_items
    union distinct
    select * from of_days
    union distinct
    select * from of_users
),

slices as (
    select distinct
        labels.view_key,
        labels.experiment_key,
        labels.{{ parts | join(', labels.') }},
        labels.user_attribute_count
    from {{ ref('bias_audit', 'int_audit__list_labels') }} as labels
    left join no_splits on {{ same(['experiment_key', 'first_attribute'], 'labels', 'no_splits') }}
    where no_splits.first_attribute is null
),

days as (
    select
        view_key,
        experiment_key,
        cast(served_at as date) as served_on,
        row_number() over (partition by view_key order by cast(served_at as date) desc nulls last) as age,
        count(cast(served_at as date)) over (partition by view_key) as day_count
    from {{ ref('bias_audit', 'int_audit__sampled_lists') }}
    where is_shown
    group by view_key, experiment_key, cast(served_at as date)
),

named as (
    {{ named_splits() }}
),

-- Where everything that could be searched is named, there is no need.
searched as (
    select experiment_key from slices
    union distinct
    select groups_of_users.experiment_key
    from {{ ref('bias_audit', 'int_audit__searched_groups') }} as groups_of_users
    left join named
        on
            {{ same(['experiment_key', 'first_attribute'], 'groups_of_users', 'named') }}
            and coalesce(groups_of_users.second_attribute, '') = named.second_attribute
    where groups_of_users.attribute_count > 0 and named.experiment_key is null
),

views as (
    select
        *,
        cast(null as date) as served_on
    from slices

    union all
    select
        view_key,
        experiment_key,
        {% for part in parts %}
            null as {{ part }},
        {% endfor %}
        2 as user_attribute_count,
        null as served_on
    from days
    where age = 1 and experiment_key in (select searched.experiment_key from searched)

    union all
    select
        view_key,
        experiment_key,
        {% for part in parts %}
            null as {{ part }},
        {% endfor %}
        null as user_attribute_count,
        served_on
    from days
    where day_count > 1 and age <= 366 and served_on is not null
)

select
    case when served_on is null then 'slice' else 'day' end as kind,
    view_key as parent_key,
    served_on,
    {{ parts | join(', ') }},
    user_attribute_count
from views

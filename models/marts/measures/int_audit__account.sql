-- Who and what each algorithm served to each group. Every user and every slot is judged, or left out for one reason.
{% set user = 'view_key, experiment_key, cut_key, user_key' %}
{% set slot_reasons = ['cut', 'unknown_item', 'other_category', 'unweighted'] %}

with

algorithms as (select * from {{ ref('bias_audit', 'int_audit__algorithms') }}),

-- An id that only the history has is known not to be in the categories that an experiment keeps, unless targets or
-- `own` must hold for every slot.
items as (
    select
        experiments.experiment_key,
        items.item_key,
        case
            when items.unmatched_as is not null then 'unknown_item'
            when items.is_in_catalog and kept.item_key is null then 'other_category'
            when items.is_in_catalog then null
            when experiments.yardstick = 'target' or experiments.own_column is not null then 'unknown_item'
            when kept.item_key is null and items.has_interactions then 'other_category'
            when kept.item_key is null or kept.category = '(unknown)' then 'unknown_item'
        end as reason
    from {{ ref('bias_audit', 'int_audit__items') }} as items
    cross join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
    left join {{ ref('bias_audit', 'int_audit__catalog') }} as kept
        on experiments.experiment_key = kept.experiment_key and items.item_key = kept.item_key and kept.is_first_row
),

slots as (
    select
        lists.*,
        case
            when lists.item_key is null then null
            when lists.rank > experiments.list_length then 'cut'
            when items.reason is not null then items.reason
            when {{ slot_amount('experiments', 'lists.rank') }} = 0 then 'unweighted'
            else 'usable'
        end as reason
    from ({{ all_lists() }}) as lists
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on lists.experiment_key = experiments.experiment_key
    left join items on {{ same(['experiment_key', 'item_key'], 'lists', 'items') }} and items.reason is not null
    where lists.view_key in (select algorithms.view_key from algorithms)
),

lists as (
    select
        {{ user }},
        {% for reason in slot_reasons + ['usable'] %}
            {{ count_if("reason = '%s'" % reason) }} as {{ reason }}_count,
        {% endfor %}
        {{ count_if("reason != 'cut'") }} as shown_count,
        served_at
    from ({{ in_each_cut('slots') }}) as cut_slots
    group by {{ user }}, history_key, served_at, context_key
),

users as (
    select
        {{ user }},
        {% for reason in slot_reasons + ['usable', 'shown'] %}
            sum({{ reason }}_count) as {{ reason }}_count,
        {% endfor %}
        {{ ratio('sum(shown_count)', 'count(*)') }} as list_size,
        {{ ratio(count_if('shown_count > 0'), 'count(*)') }} as filled_share,
        min(served_at) as first_served_at,
        max(served_at) as last_served_at
    from lists
    group by {{ user }}
),

-- A view that pools seeds holds the lists of each.
placed as (
    select
        users.*,
        coalesce(members.segment_key, outsiders.segment_key) as segment_key,
        coalesce(algorithms.seed_count, 1) as seed_count,
        scores.user_key is not null as is_scored,
        case
            when judged.user_key is not null then 'judged'
            when users.shown_count = 0 then 'empty_list'
            when not outsiders.has_no_history then 'outside_cohort'
            when outsiders.has_no_history or users.usable_count > 0 then 'no_history'
            else 'other_items'
        end as reason
    from users
    inner join algorithms on users.view_key = algorithms.view_key
    left join {{ ref('bias_audit', 'int_audit__members') }} as members
        on {{ same(['experiment_key', 'user_key'], 'users', 'members') }}
    left join {{ ref('bias_audit', 'int_audit__outsiders') }} as outsiders
        on {{ same(['experiment_key', 'user_key'], 'users', 'outsiders') }}
    left join {{ ref('bias_audit', 'int_audit__view_users') }} as judged
        on {{ same(['view_key', 'cut_key', 'user_key'], 'users', 'judged') }}
    left join {{ ref('bias_audit', 'int_audit__user_relevance') }} as scores
        on {{ same(['view_key', 'user_key'], 'users', 'scores') }} and users.cut_key = 0
),

{% set is_of_the_cohort = "reason not in ('no_history', 'outside_cohort')" %}
{% set sums = {'served_user_count': 'count(*)', 'scored_user_count': count_if('is_scored')} %}
{% for reason in ['judged', 'empty_list', 'no_history', 'outside_cohort', 'other_items'] %}
    {% do sums.update({reason ~ '_user_count': count_if("reason = '%s'" % reason)}) %}
{% endfor %}
{% for name, amount in {
    'judged': 'case when %s then usable_count end' % is_of_the_cohort,
    'no_history': "case when reason = 'no_history' then shown_count end",
    'outside_cohort': "case when reason = 'outside_cohort' then shown_count end",
    'unknown_item': 'case when %s then unknown_item_count end' % is_of_the_cohort,
    'other_category': 'case when %s then other_category_count end' % is_of_the_cohort,
    'unweighted': 'case when %s then unweighted_count end' % is_of_the_cohort,
    'cut': 'cut_count',
}.items() %}
    {% do sums.update({name ~ '_slot_count': 'sum(%s)' % ratio('coalesce(%s, 0)' % amount, 'seed_count')}) %}
{% endfor %}

segments as (
    select
        {% for name, total in sums.items() %}
            {{ total }} as {{ name }},
        {% endfor %}
        view_key,
        cut_key,
        segment_key,
        sum(list_size / seed_count) as size_total,
        sum(power(list_size / seed_count, 2)) as size_squares,
        sum(filled_share) as filled_total,
        sum(filled_share * filled_share) as filled_squares,
        min(first_served_at) as first_served_at,
        max(last_served_at) as last_served_at
    from placed
    group by view_key, cut_key, segment_key
)

select
    {{ group_of('segments') }},
    {% for name in sums %}
        cast(round(sum(segments.{{ name }})) as bigint) as {{ name }},
    {% endfor %}
    {{ sums_of(['size_total', 'size_squares', 'filled_total', 'filled_squares'], 'segments') }},
    bool_or(user_groups.is_cut) as is_cut,
    min(segments.first_served_at) as first_served_at,
    max(segments.last_served_at) as last_served_at
from segments
{{ join_groups('segments', groups=ref('bias_audit', 'int_audit__served_groups')) }}
group by {{ group_of('segments') }}

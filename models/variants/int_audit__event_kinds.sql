-- The values of each unused column of the history that could say what kind of row each is. See docs/inputs.md.
{% set of_a_column = 'experiment_key, staged' %}
{% set are_numbers = 'bool_and(' ~ matches('kind', '[-0-9.,]*') ~ ')' %}
{% set no_choice = '.*impression.*|shown|served|expos(ed|ure)|view_item_list|view_promotion'
    ~ '|(product list|promotion) viewed|(.*[^a-z])?(refund|remov|cancel|return|dislike|skip|dismiss).*' %}

with

events as (
    {{ events_by_column() }}
),

lists as (
    select distinct
        experiment_key,
        user_key,
        item_key
    from {{ ref('bias_audit', 'int_audit__sampled_lists') }}
),

counted as (
    select
        events.experiment_key,
        events.staged,
        events.column_name,
        events.kind,
        min({{ bytewise('events.spelling') }}) as spelling,
        count(*) as row_count,
        2 * count(lists.item_key) > count(*) as is_mostly_listed,
        {{ matches('events.kind', no_choice) }} as is_named
    from events
    left join lists on {{ same(['experiment_key', 'user_key', 'item_key'], 'events', 'lists') }}
    group by events.experiment_key, events.staged, events.column_name, events.kind
),

kinds as (
    select
        *,
        {{ ratio('row_count', 'sum(row_count) over (partition by ' ~ of_a_column ~ ')') }} as share,
        row_count = max(row_count) over (partition by {{ of_a_column }})
        and row_count > min(row_count) over (partition by {{ of_a_column }}) as is_commonest
    from counted
),

-- A column describes the user, or the item, if its rarer kinds seldom share that with another kind.
descriptions as (
    {% for key in ['user_key', 'item_key'] %}
        {{ 'union all' if not loop.first }}
        select
            {{ of_a_column }},
            '{{ key }}' as described
        from (
            select
                events.experiment_key,
                events.staged,
                {{ count_if('not kinds.is_commonest') }} as rare_count,
                min(events.kind) != max(events.kind) as is_mixed
            from events
            inner join kinds on {{ same(['experiment_key', 'staged', 'kind'], 'events', 'kinds') }}
            group by events.experiment_key, events.staged, events.{{ key }}
            having count(*) > 1
        ) as repeated
        group by {{ of_a_column }}
        having 4 * sum(case when is_mixed then rare_count else 0 end) < sum(rare_count)
    {% endfor %}
),

-- A kind is one of few. A date is none, and a number with more than ten values is an amount.
few_valued as (
    select
        {{ of_a_column }},
        bool_or(is_named or is_mostly_listed) as has_impressions,
        count(*) between 3 and 5 and not {{ are_numbers }} as is_a_few_words
    from kinds
    group by {{ of_a_column }}
    having
        count(*) between 2 and case when {{ are_numbers }} then 10 else 50 end
        and not bool_and({{ matches('kind', '([0-9]+[-/.][0-9]+[-/.][0-9].*)?') }})
)

select
    kinds.*,
    few_valued.is_a_few_words
from kinds
inner join few_valued on {{ same(['experiment_key', 'staged'], 'kinds', 'few_valued') }}
-- Items that are shown and never chosen make a mark of impressions look like one of items.
left join descriptions
    on
        {{ same(['experiment_key', 'staged'], 'kinds', 'descriptions') }}
        and (descriptions.described = 'user_key' or not few_valued.has_impressions)
where descriptions.staged is null

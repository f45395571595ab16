-- The few ways to leave kinds of row out of a history that would move its tastes most, with a row for each kind of
-- their column. Whether one turns a verdict is for the estimator to say. See docs/inputs.md.
{% set of_a_way = 'experiment_key, staged, way' %}

with

events as (
    {{ events_by_column() }}
),

kinds as (
    select
        *,
        {{ count_if('is_named') }} over (partition by experiment_key, staged) as named_count
    from {{ ref('bias_audit', 'int_audit__event_kinds') }}
),

-- Each kind alone. Two kinds of impression would stand in for each other, so the usual words go together, and so do
-- all but one of a few words.
ways as (
    select
        *,
        'named' as way
    from kinds
    where is_named
    union all
    select
        *,
        '=' || kind as way
    from kinds
    where not is_named or named_count > 1
    union all
    select
        kinds.*,
        'only ' || kept.kind as way
    from kinds
    inner join kinds as kept on {{ same(['experiment_key', 'staged'], 'kinds', 'kept') }} and kinds.kind != kept.kind
    where kinds.is_a_few_words
),

every_way as (
    select
        {{ of_a_way }},
        bool_and(way = 'named' or kind in ('0', 'false', '')) as is_likely
    from ways
    group by {{ of_a_way }}
),

counts as (
    select
        events.experiment_key,
        events.staged,
        events.kind,
        users.segment_key,
        items.category_key,
        count(*) as row_count
    from events
    inner join {{ ref('bias_audit', 'int_audit__sampled_users') }} as users
        on {{ same(['experiment_key', 'user_key'], 'events', 'users') }}
    inner join {{ ref('bias_audit', 'int_audit__catalog') }} as items
        on {{ same(['experiment_key', 'item_key'], 'events', 'items') }}
    group by events.experiment_key, events.staged, events.kind, users.segment_key, items.category_key
),

cells as (
    select
        counts.experiment_key,
        counts.staged,
        every_way.way,
        counts.segment_key,
        counts.category_key,
        {{ as_float('sum(counts.row_count)') }} as row_count,
        {{ as_float('sum(case when ways.way is null then 0 else counts.row_count end)') }} as left_count
    from counts
    inner join every_way on {{ same(['experiment_key', 'staged'], 'counts', 'every_way') }}
    left join ways on {{ same(['experiment_key', 'staged', 'kind'], 'counts', 'ways') }} and every_way.way = ways.way
    group by counts.experiment_key, counts.staged, every_way.way, counts.segment_key, counts.category_key
),

-- Pearson's test that, among users who are alike, the rows left out fall on the categories as the others do.
tests as (
    select
        {{ of_a_way }},
        sum(left_count) / sum(row_count) as left_share,
        sum(left_count) * sum(row_count - left_count) / power(sum(row_count), 2) as variance,
        sum(squares) as squares,
        sum(cell_count - 1) as degrees_of_freedom
    from (
        select
            {{ of_a_way }},
            count(*) as cell_count,
            sum(row_count) as row_count,
            sum(left_count) as left_count,
            sum(left_count * left_count / row_count) - sum(left_count) * sum(left_count) / sum(row_count) as squares
        from cells
        group by {{ of_a_way }}, segment_key
    ) as segments
    group by {{ of_a_way }}
    having sum(left_count) < sum(row_count)
),

ranked as (
    select
        {{ of_a_way }},
        -- Keeping one kind always moves more, so it has a place of its own, after the others.
        case when way like 'only %' then 3 else 0 end as offset_place,
        row_number() over (
            partition by experiment_key, way like 'only %'
            order by
                floor(1e3 * (squares - degrees_of_freedom * variance) / power(1 - left_share, 2)) desc,
                {{ bytewise('staged || way') }} asc
        ) as place
    from tests
    where squares > (degrees_of_freedom + 2 * sqrt(2 * degrees_of_freedom)) * variance + 1e-6
),

by_category as (
    select
        {{ of_a_way }},
        sum(row_count) as row_count,
        sum(left_count) as left_count,
        sum(sum(left_count)) over (partition by {{ of_a_way }})
        / sum(sum(row_count)) over (partition by {{ of_a_way }}) as left_share
    from cells
    group by {{ of_a_way }}, category_key
),

-- A band of popularity is a set share of the history, so one whose share would move would be cut elsewhere. The move
-- must be twice the tolerance, and four standard errors.
shifting as (
    select distinct {{ of_a_way }}
    from by_category
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
    where abs(by_category.left_count - by_category.row_count * by_category.left_share) > greatest(
        2 * settings.tolerance * by_category.row_count * (1 - by_category.left_share),
        4 * sqrt(by_category.row_count * by_category.left_share * greatest(1 - by_category.left_share, 0))
    )
),

chosen as (
    select
        every_way.*,
        cast(ranked.offset_place + ranked.place as integer) as place,
        ranked.way = 'named' or shifting.way is not null as can_shift_bands
    from ranked
    inner join every_way on {{ same(['experiment_key', 'staged', 'way'], 'ranked', 'every_way') }}
    left join shifting on {{ same(['experiment_key', 'staged', 'way'], 'ranked', 'shifting') }}
    where ranked.place <= case when ranked.offset_place = 0 then 3 else 1 end
),

told as (
    select
        *,
        can_shift_bands and row_number() over (
            partition by experiment_key, can_shift_bands order by way = 'named' desc, is_likely desc, place asc
        ) = 1 as is_told_of_bands
    from chosen
)

select
    kinds.experiment_key,
    told.place,
    kinds.staged,
    kinds.column_name,
    kinds.kind,
    kinds.spelling,
    kinds.share,
    told.is_likely,
    told.is_told_of_bands,
    ways.way is not null as is_left_out
from told
inner join kinds on {{ same(['experiment_key', 'staged'], 'told', 'kinds') }}
left join ways on {{ same(['experiment_key', 'staged', 'kind'], 'kinds', 'ways') }} and told.way = ways.way

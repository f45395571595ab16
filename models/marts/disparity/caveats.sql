{% set percent = "cast(floor(100 * caveats.measured + 0.500001) as bigint) || '%'" %}

with

caveats as (
    select
        algorithms.experiment,
        algorithms.algorithm,
        cells.caveat,
        case when cells.caveat = 'small_category' then min(cells.measured) else max(cells.measured) end as measured,
        bool_or(cells.can_hide) as can_hide,
        count(*) as cell_count
    from {{ ref('bias_audit', 'int_audit__cell_caveats') }} as cells
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on cells.view_key = algorithms.view_key
    group by algorithms.experiment, algorithms.algorithm, cells.caveat

    {% if audit_settings().has_comparisons %}
    union all
    select
        experiment,
        algorithm,
        'arms_served_apart' as caveat,
        1 - min(shared_day_share) as measured,
        true as can_hide,
        count(*) as cell_count
    from {{ ref('bias_audit', 'int_audit__comparisons') }} as comparisons
    where {{ is_served_apart('comparisons') }}
    group by experiment, algorithm
    {% endif %}
),

samples as (
    {% for kind, is_known in {'item': 'is_in_catalog', 'user': 'is_described'}.items() %}
        {{ 'union all' if not loop.first }}
        select
            'unknown_{{ kind }}s' as caveat,
            'not in {{ kind }}s: ' || min(case when not {{ is_known }} then {{ bytewise(kind ~ '_id') }} end)
            || '; in {{ kind }}s: '
            || (
                select min({{ bytewise('stated.' ~ kind ~ '_id') }})
                from {{ ref('bias_audit', 'stg_audit__' ~ kind ~ 's') }} as stated
            )
                as examples
        from {{ ref('bias_audit', 'int_audit__' ~ kind ~ 's') }}
    {% endfor %}
)

select
    caveats.experiment,
    caveats.algorithm,
    caveats.caveat,
    caveats.measured,
    case caveats.caveat
        when 'history_follows_lists'
            then
                {{ percent }} || ' of the history is choices from the audited lists, so the lists are partly '
                || 'compared with themselves. Set history to before_lists, or use a window.'
        when 'users_without_history'
            then
                {{ percent }} || ' of the slots went to users with no history, and were not judged. '
                || 'The table unjudged_lists says what they were shown.'
        when 'ties_at_the_cut'
            then
                {{ percent }} || ' of the full lists are cut among tied items, which were drawn by lot. '
                || 'Log the ranks that users saw.'
        when 'reversed_scores'
            then
                'The items with the lowest scores follow the tastes of users better than the audited ones, which '
                || 'have the highest. If score is a distance, negate it. Or log the ranks that users saw.'
        when 'heavy_users'
            then
                'Users with many lists decide a verdict: counting each user once moves an excess by '
                || cast(floor(100 * caveats.measured + 0.500001) as bigint)
                || ' points. Remove bots and test accounts, or set user_weight to equal.'
        when 'small_category'
            then
                'A category has too few items (' || cast(caveats.measured as bigint) || ') to fill the share that '
                || 'users chose, so the catalogue sets the limit, not the system, and other categories gain. '
                || 'Merge or exclude it, or use a shorter list_length.'
        when 'unknown_items'
            then
                {{ percent }} || ' of the choices or slots have no category, and some of their ids match no item ('
                || samples.examples || '). Complete the items, or write the ids alike.'
        when 'unknown_users'
            then
                {{ percent }} || ' of the audited users match no row of users, and are grouped as (unknown). '
                || 'Complete the users, or write the ids alike.'
        when 'arms_served_apart'
            then
                {{ percent }} || ' of the slots were served on other days than those of the baseline, so a change over '
                || 'time would pass for a difference. Keep the days on which both arms were logged.'
    end as message,
    caveats.can_hide,
    cast(caveats.cell_count as bigint) as cell_count,
    samples.examples
from caveats
left join samples on caveats.caveat = samples.caveat

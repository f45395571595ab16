{{ config(post_hook='{{ bias_audit.stop_on_errors(this) }}') }}

-- depends_on: {{ ref('bias_audit', 'int_audit__yardstick_errors') }}
{% set settings, max_cells = audit_settings(), 1000000 %}

with

experiments as (select * from {{ ref('bias_audit', 'int_audit__experiments') }}),

group_counts as (
    select
        experiment,
        count(distinct group_attribute || '=' || user_group) as group_count
    from {{ ref('bias_audit', 'int_audit__groups') }}
    group by experiment
),

category_counts as (
    select
        experiment,
        count(distinct category) as category_count
    from {{ ref('bias_audit', 'int_audit__catalog') }}
    group by experiment
)

select
    {{ error_columns(1, experiment_setting_of('experiments.experiment') ~ " || ' leaves nobody: '
        || case when category_counts.category_count is null
            then 'no item passes categories, exclude_categories and overlap'
            else 'no user has min_interactions (' || experiments.min_interactions
                || ') left in its categories'
                || " ~ text_literal('' if blocks_nothing() else ', less those that unavailable or the dates of items rule out') ~ "
                || coalesce(' at min_rating ' || experiments.min_rating, '')
                || case when experiments.before_lists_of is null then '' else ' before their first list' end
                || coalesce(' in the window of history from ' || experiments.history_start
                    || ' to ' || experiments.period_start, ' with a time after ' || experiments.history_after, '')
        end || '. Loosen these settings'
        || case when experiments.as_of is not null then ', or check window.as_of.' else '.' end") }}
from experiments
left join group_counts on experiments.experiment = group_counts.experiment
left join category_counts on experiments.experiment = category_counts.experiment
where group_counts.group_count is null

union all
select
    {{ error_columns(2, experiment_setting_of('group_counts.experiment') ~ " || ' has '
        || group_counts.group_count || ' groups and ' || category_counts.category_count
        || ' categories, and the limit for groups times categories is " ~ max_cells ~ ". '
        || 'Use coarser attributes or bands, or name fewer categories.'") }}
from group_counts
inner join category_counts on group_counts.experiment = category_counts.experiment
where group_counts.group_count * category_counts.category_count > {{ max_cells }}

{% if settings.has_samples %}
    union all
    select
        {{ error_columns('-1.0 / (1 + largest_size)', experiment_setting_of('experiment', 'sample') ~ " || ' asks for '
            || sample_users || ' users, but the cohort has only ' || stratum_size
            || case when label = '' then '' else ' in the group ' || label end
            || case when stratum_size = 0 then '. Check its spelling and the filters.'
                else '. The largest size that fits is ' || largest_size || '.' end") }}
    from ({{ sample_strata(settings) }}) as strata
    where largest_size < sample_users
{% endif %}

-- (a+b, c) and (a, b+c) would be counted as one group.
union all
select
    {{ error_columns(3, "'Two groups of ' || group_attribute || ' would both be named \"' || user_group
        || '\". Replace the + in those values of '
        || " ~ input_setting_of("case when bool_or(is_cut) then 'served_lists' else 'users' end") ~ " || '.'") }}
from {{ ref('bias_audit', 'int_audit__groups') }}
group by group_attribute, user_group
having min(labels) != max(labels)

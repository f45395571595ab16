{% set settings = audit_settings() %}

with

-- One row per case, with how many rows it stands for.
cases as (
    select * from {{ ref('bias_audit', 'int_audit__input_repairs') }}

    union all
    select * from {{ ref('bias_audit', 'int_audit__left_out') }}

    union all
    select distinct {{ problem_columns("'history'", 'input_shrank', 'description', 1, 'experiment') }}
    from {{ ref('bias_audit', 'int_audit__shrinkage') }}

    union all
    select {{ problem_columns("'history'", 'measure_changed', 'algorithm', 1, 'experiment') }}
    from {{ ref('bias_audit', 'int_audit__last_results') }}
    where check_name = 'disparity' and open_direction is not null and run_age = 1 and not is_same_measure

    union all
    select {{ problem_columns("'history'", 'history_elsewhere', 'history_elsewhere') }}
    from {{ ref('bias_audit', 'int_audit__run') }}
    where history_elsewhere is not null and {{ settings.policy.first_run == 'baseline' }}

    union all
    select
        {{ problem_columns(
            "'history'", 'clock_behind', 'null', 'floor((' ~ engine().seconds_between % ('run_at', 'clock_time') ~ ') / 60)'
        ) }}
    from {{ ref('bias_audit', 'int_audit__run') }}

    {% if stored_state().is_restored %}
        union all
        select {{ problem_columns("'history'", 'history_restored', 'null') }}
    {% endif %}

    {% if settings.has_default_algorithms %}
        union all
        select
            {{ problem_columns(
                "'interactions'", 'rating_models_skipped', "'biased_mf, svdpp'", 2, 'experiment'
            ) }}
        from {{ ref('bias_audit', 'int_audit__experiments') }}
        where experiment not in (
            select algorithms.experiment from {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms
            where algorithms.algorithm = 'biased_mf'
        )
    {% endif %}
),

counted as (
    select
        input_name,
        experiment,
        problem,
        cast(sum(case_count) as bigint) as problem_count,
        min({{ bytewise('example') }}) as first_example,
        max({{ bytewise('example') }}) as last_example
    from cases
    where case_count > 0
    group by input_name, experiment, problem
),

unused_entries as (
    select
        accepted.reason,
        concat_ws(
            ', ',
            'check ' || accepted.check_name,
            'experiment ' || accepted.experiment,
            'algorithm ' || accepted.algorithm,
            'group_attribute ' || accepted.group_attribute,
            'user_group ' || accepted.user_group,
            'category ' || accepted.category
        ) || ' (' || accepted.reason || ')' as entry
    from {{ ref('bias_audit', 'stg_audit__accepted') }} as accepted
    left join {{ ref('bias_audit', 'bias_disparity') }} as cells on {{ covers('accepted', 'cells') }}
    -- A hidden split has no cell, and nor has a group that lost all its slots.
    left join {{ ref('bias_audit', 'int_audit__checks') }} as checks
        on
            accepted.check_name = checks.check_name
            and {{ covers('accepted', 'checks', ['experiment', 'algorithm', 'group_attribute', 'user_group']) }}
    where cells.experiment is null and checks.experiment is null
),

-- The largest on each side, for each check.
let_through as (
    select
        *,
        row_number() over (
            partition by check_name, direction
            order by coalesce(abs(estimate), share_change) desc, {{ bytewise('place_key') }} asc
        ) as place
    from {{ ref('bias_audit', 'int_audit__judged') }}
    where is_accepted_at_any_size
),

descriptions as (
    {{ problem_descriptions() }}
)

select
    counted.input_name,
    counted.experiment,
    counted.problem,
    counted.problem_count,
    descriptions.description,
    counted.first_example || coalesce('; ' || nullif(counted.last_example, counted.first_example), '')
        as examples
from counted
inner join descriptions on counted.problem = descriptions.problem

union all
select
    'policy' as input_name,
    null as experiment,
    'unused_acceptance' as problem,
    count(*) as problem_count,
    'acceptances match nothing that was measured, so check their spelling: '
    || substring({{ joined_names('entry') }}, 1, 600) as description,
    min({{ bytewise('reason') }})
    || coalesce('; ' || nullif(max({{ bytewise('reason') }}), min({{ bytewise('reason') }})), '') as examples
from unused_entries
having count(*) > 0

union all
select
    'policy' as input_name,
    null as experiment,
    'unsized_acceptance' as problem,
    count(*) as problem_count,
    'results pass only because an acceptance gives no excess, and so holds at any size. The largest: '
    || substring({{ joined_names('case when place = 1 then ' ~ accepted_in_words('let_through') ~ ' end') }}, 1, 600)
        as description,
    min({{ bytewise('accepted_reason') }}) as examples
from let_through
having count(*) > 0

union all
select
    'users' as input_name,
    null as experiment,
    'no_groups' as problem,
    count(*) as problem_count,
    'columns of users were not looked at, since no group is named: '
    || substring({{ joined_names(isolated('name')) }}, 1, 300) as description,
    min({{ bytewise('name') }}) as examples
from {{ ref('bias_audit', 'stg_audit__columns') }}
where input_name = 'users' and place is null
having count(*) > 0

{% if runs_python() %}
    union all
    select
        input_name,
        null as experiment,
        problem,
        problem_count,
        description,
        examples
    from {{ ref('bias_audit', 'stg_audit__files') }}
    where problem is not null
{% endif %}

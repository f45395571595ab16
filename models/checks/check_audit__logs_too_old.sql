-- How old each experiment's newest list is, or else the newest event, where max_age_days asks.
{% set stated = audit_settings() %}

with

settings as (select * from {{ ref('bias_audit', 'stg_audit__settings') }}),

logs as (
    {% if 'served_lists' in stated.inputs %}
        -- Not int_audit__served, since a sample may miss the newest list.
        select
            experiments.experiment_key,
            lists.served_at as logged_at
        from {{ ref('bias_audit', 'stg_audit__served_lists') }} as lists
        inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
            on
                coalesce(lower(lists.experiment) = lower(experiments.experiment), true)
                and {{ is_in_period('lists.served_at', 'experiments', stated) }} and lists.user_id is not null
    {% else %}
        select
            cast(null as integer) as experiment_key,
            occurred_at as logged_at
        from {{ ref('bias_audit', 'stg_audit__interactions') }}
    {% endif %}
    where {{ 'true' if 'max_age_days' in stated.policy else 'false' }}
),

-- A backfill is as old as it was at its as_of. A stray time in the future makes no log fresh.
ages as (
    select
        experiments.experiment,
        {{ ratio(
            engine().seconds_between % ('least(experiments.as_of, settings.run_at)', 'max(logs.logged_at)'), 86400
        ) }} as age_days
    from {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
    cross join settings
    inner join logs on coalesce(experiments.experiment_key = logs.experiment_key, true)
    where logs.logged_at <= settings.run_at + interval '1 day'
    group by experiments.experiment, experiments.as_of, settings.run_at
),

results as (
    select
        'logs_too_old' as check_name,
        experiments.experiment,
        case
            when coalesce(ages.age_days > settings.max_age_days, settings.max_age_days is not null) then 'raised'
            else 'clear'
        end as outcome,
        ages.age_days as estimate,
        settings.max_age_days as allowed
    from {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
    left join ages on experiments.experiment = ages.experiment
    cross join settings
)

{{ check_rows('results', ['estimate', 'allowed']) }}

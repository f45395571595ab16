-- What has shrunk by more than max_shrink since the experiment's previous run.
with

previous_totals as (
    select distinct
        experiment,
        algorithm,
        run_id,
        interaction_count,
        slot_count
    from {{ ref('bias_audit', 'int_audit__previous_cells') }}
    where is_from_previous_run and group_attribute = 'all'
),

current_slots as (
    select distinct
        experiment,
        algorithm,
        slot_count
    from {{ ref('bias_audit', 'bias_disparity') }}
    where group_attribute = 'all'
),

sizes as (
    {% for name in input_columns() %}
        select
            previous_totals.experiment,
            previous_totals.algorithm,
            'rows of {{ name }}' as what,
            runs.{{ name }}_row_count as previous_count,
            current_run.{{ name }}_row_count as current_count
        from previous_totals
        inner join {{ ref('bias_audit', 'audit_runs') }} as runs on previous_totals.run_id = runs.run_id
        cross join {{ ref('bias_audit', 'int_audit__run') }} as current_run
        union all
    {% endfor %}

    select
        previous_totals.experiment,
        previous_totals.algorithm,
        'interactions in the cohort' as what,
        previous_totals.interaction_count as previous_count,
        cohorts.interaction_count as current_count
    from previous_totals
    inner join {{ ref('bias_audit', 'cohorts') }} as cohorts
        on previous_totals.experiment = cohorts.experiment and cohorts.group_attribute = 'all'

    union all
    select
        previous_totals.experiment,
        previous_totals.algorithm,
        'list slots of ' || previous_totals.algorithm as what,
        previous_totals.slot_count as previous_count,
        current_slots.slot_count as current_count
    from previous_totals
    inner join current_slots on {{ same(['experiment', 'algorithm'], 'previous_totals', 'current_slots') }}
)

select
    sizes.experiment,
    sizes.algorithm,
    sizes.what || ' fell from ' || sizes.previous_count || ' to ' || sizes.current_count as description
from sizes
cross join {{ ref('bias_audit', 'input_audit__settings') }} as settings
where sizes.current_count < sizes.previous_count * (1 - settings.max_shrink)

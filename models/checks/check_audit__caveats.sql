-- Each caveat of an algorithm. They are measured in marts/, since bias_disparity withholds its verdicts by them.
with

algorithms as (select * from {{ ref('bias_audit', 'int_audit__algorithms') }}),

experiments as (select * from {{ ref('bias_audit', 'int_audit__experiments') }}),

-- Those that withhold a verdict on which the gate rests.
withholding as (
    select
        cells.view_key,
        caveats.caveat,
        max(caveats.measured) as measured
    from {{ ref('bias_audit', 'int_audit__cell_caveats') }} as caveats
    inner join {{ ref('bias_audit', 'int_audit__estimates') }} as cells
        on {{ same_cell('caveats', 'cells') }} and cells.basis = 'group'
    inner join experiments on cells.experiment_key = experiments.experiment_key
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
    where
        -- Users with no history can meet a category that too few others do.
        (cells.category_user_count >= settings.min_group_size or caveats.caveat = 'users_without_history')
        and case when experiments.is_compared then caveats.can_hide_a_change else caveats.can_hide end
    group by cells.view_key, caveats.caveat
),

results as (
    select
        caveats.caveat as check_name,
        caveats.experiment,
        caveats.algorithm,
        'raised' as outcome,
        case when caveats.can_hide then caveats.measured end as estimate,
        withholding.caveat is not null
        or (experiments.is_compared and caveats.caveat in ('arms_served_apart', 'arms_unlike')) as can_fail
    from {{ ref('bias_audit', 'caveats') }} as caveats
    inner join algorithms on {{ same(['experiment', 'algorithm'], 'caveats', 'algorithms') }}
    inner join experiments on caveats.experiment = experiments.experiment
    left join withholding on algorithms.view_key = withholding.view_key and caveats.caveat = withholding.caveat
    where caveats.caveat != 'top_slots'

    -- This one is about the system and not the log, so it has a history, and a row when it is clear.
    union all
    select
        'top_slots' as check_name,
        algorithms.experiment,
        algorithms.algorithm,
        case when withholding.caveat is null then 'clear' else 'raised' end as outcome,
        withholding.measured as estimate,
        true as can_fail
    from algorithms
    left join withholding on algorithms.view_key = withholding.view_key and withholding.caveat = 'top_slots'
)

{{ check_rows('results', ['algorithm', 'estimate', 'can_fail']) }}

-- Where the baseline changed within the log, the whole log sets a candidate against a system that no longer runs.
-- These are the cells in which it is off, and clearly further off than the baseline, on the days since.
{% set cell = ['group_attribute', 'user_group', 'category_key'] %}
{% set stretches = ref('bias_audit', 'int_audit__stretches') %}

with

restarts as (
    select
        view_key,
        {{ cell | join(', ') }},
        max(first_day) as first_day
    from (
        select steps.view_key, steps.{{ cell | join(', steps.') }}, steps.first_day
        from {{ ref('bias_audit', 'int_audit__steps') }} as steps
        inner join {{ ref('bias_audit', 'disparity_changes') }} as changes on {{ same_mart_cell('steps', 'changes') }}
        union all
        select view_key, {{ cell | join(', ') }}, last_day + 1 as first_day
        from {{ ref('bias_audit', 'int_audit__spikes') }}
        where is_found
    ) as changes
    group by view_key, {{ cell | join(', ') }}
),

since as (
    select
        algorithms.experiment,
        algorithms.algorithm,
        cells.{{ (cell[:2] + ['category', 'yardstick', 'fair_low', 'fair_high']) | join(', cells.') }},
        cells.category_user_count,
        cells.expected_preference_ratio,
        (1 + own.excess_after) * cells.expected_preference_ratio as output_preference_ratio,
        own.excess_after as excess_disparity,
        own.excess_after - 1.9599640 * sqrt(own.after_variance) as excess_ci_low,
        own.excess_after + 1.9599640 * sqrt(own.after_variance) as excess_ci_high,
        baseline.excess_after as baseline_excess_disparity,
        1.9599640 * sqrt(own.after_variance + baseline.after_variance) as margin,
        own.e_after / (coalesce(own.e_before, 0) + own.e_after) as period_share,
        row_number() over (
            partition by algorithms.view_key, own.{{ cell | join(', own.') }} order by own.first_day
        ) as place
    from restarts
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms
        on restarts.view_key = algorithms.baseline_view_key
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on algorithms.experiment = experiments.experiment and experiments.is_compared
    inner join {{ stretches }} as own
        on
            algorithms.view_key = own.view_key and {{ same(cell, 'restarts', 'own') }}
            and restarts.first_day <= own.first_day
    inner join {{ stretches }} as baseline
        on restarts.view_key = baseline.view_key and {{ same(cell + ['first_day'], 'own', 'baseline') }}
    inner join {{ ref('bias_audit', 'int_audit__cells') }} as cells on {{ same(['view_key'] + cell, 'own', 'cells') }}
)

select since.*
from since
cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
where
    {{ 'true' if audit_settings().has_comparisons else 'false' }}
    and since.place = 1 and {{ is_finding('since', 'settings') }}
    and abs(since.excess_disparity) - {{ distance_from('since.yardstick', 'since.baseline_excess_disparity') }}
    > greatest(settings.tolerance, since.margin)

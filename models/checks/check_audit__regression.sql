-- A cell that is worse than the baseline's. Its estimate is the candidate's own excess, which is what gets accepted.
with

results as (
    {% if audit_settings().has_comparisons %}
        select
            'regression' as check_name,
            cells.{{ (of_a_group() + ['category']) | join(', cells.') }},
            case when arms.is_doubt_lifted and cells.verdict = 'worse' then 'raised' else 'unsure' end as outcome,
            case when arms.is_doubt_lifted or cells.verdict = 'too_few_users' then cells.verdict else 'inconclusive' end
                as verdict,
            case when own.excess_disparity < 0 then 'down' else 'up' end as direction,
            own.excess_disparity as estimate,
            own.excess_ci_low as ci_low,
            own.excess_ci_high as ci_high,
            abs(own.output_preference_ratio - own.expected_preference_ratio) as share_change,
            experiments.is_compared and abs(cells.share_difference) >= {{ least_change('cells', 'settings') }} as can_fail,
            arms.doubts,
            arms.is_doubt_lifted
        from {{ ref('bias_audit', 'int_audit__comparisons') }} as cells
        inner join {{ ref('bias_audit', 'bias_disparity') }} as own on {{ same_mart_cell('cells', 'own') }}
        inner join {{ ref('bias_audit', 'int_audit__arm_doubts') }} as arms on {{ same(of_a_group(), 'cells', 'arms') }}
        inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
            on cells.experiment = experiments.experiment
        cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
    {% else %}
        {{ no_check_rows() }}
    {% endif %}
)

{{ check_rows('results', of_a_group() + [
    'category', 'verdict', 'direction', 'estimate', 'ci_low', 'ci_high', 'share_change', 'can_fail', 'doubts',
    'is_doubt_lifted',
]) }}

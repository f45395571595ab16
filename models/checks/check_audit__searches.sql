-- hidden_split has a row for each attribute that was searched, and recent_change one for each group.
with

searched as (
    select
        searches.check_name,
        searches.experiment,
        searches.algorithm,
        searches.group_attribute,
        case when searches.check_name = 'hidden_split' then 'all' else searches.user_group end as user_group,
        searches.is_found and searches.withholds
        and (searches.is_worse_than_baseline or not experiments.is_compared) as is_raised,
        searches.is_worse_than_baseline,
        abs(searches.excess_disparity) as estimate,
        least(abs(searches.excess_ci_low), abs(searches.excess_ci_high)) as ci_low,
        greatest(abs(searches.excess_ci_low), abs(searches.excess_ci_high)) as ci_high
    from {{ ref('bias_audit', 'int_audit__searches') }} as searches
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on searches.experiment = experiments.experiment

    union all
    select
        'recent_change' as check_name,
        {{ of_a_group() | join(', ') }},
        true as is_raised,
        true as is_worse_than_baseline,
        abs(excess_disparity) as estimate,
        least(abs(excess_ci_low), abs(excess_ci_high)) as ci_low,
        greatest(abs(excess_ci_low), abs(excess_ci_high)) as ci_high
    from {{ ref('bias_audit', 'int_audit__overtaken') }}

    -- Everyone's rows are always there, so that what turns up later is no first run.
    union all
    select
        kinds.check_name,
        algorithms.experiment,
        algorithms.algorithm,
        'all' as group_attribute,
        'all' as user_group,
        false as is_raised,
        false as is_worse_than_baseline,
        null as estimate,
        null as ci_low,
        null as ci_high
    from {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms
    cross join (values ('hidden_split'), ('recent_change')) as kinds (check_name)
),

results as (
    select
        searched.check_name,
        searched.{{ of_a_group() | join(', searched.') }},
        case when bool_or(searched.is_raised) then 'raised' else 'clear' end as outcome,
        {% for name in ['estimate', 'ci_low', 'ci_high'] %}
            max(case when searched.is_raised then searched.{{ name }} end) as {{ name }},
        {% endfor %}
        max(settings.tolerance) as allowed,
        max(case when searched.is_raised then searched.ci_low - 2 * settings.tolerance end) <= 0 as is_marginal,
        bool_or(searched.is_raised and searched.is_worse_than_baseline) as is_worse_than_baseline
    from searched
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
    group by searched.check_name, searched.{{ of_a_group() | join(', searched.') }}
)

{{ check_rows('results', of_a_group() + with_an_interval() + ['is_worse_than_baseline']) }}

{{ config(materialized='view') }}

-- Both history tables of the earlier runs, in the shape of a check's rows.
{% set sizes = ['user_count', 'category_user_count', 'interaction_count', 'slot_count'] %}
{% set ratios = ['expected_preference_ratio', 'output_preference_ratio'] %}
{% set kept = ['run_id', 'check_name', 'experiment', 'group_attribute', 'status', 'direction'] %}
{% set scopes = {
    'algorithm': ['experiment'], 'user_group': ['experiment', 'group_attribute'], 'category': ['experiment'],
} %}

with

stored as (
    select
        run_id,
        'disparity' as check_name,
        {{ of_a_group() | join(', ') }},
        category,
        finding_status as status,
        finding_direction as direction,
        excess_disparity as estimate,
        excess_ci_low as ci_low,
        excess_ci_high as ci_high,
        excess_ci_high - excess_ci_low as width,
        {{ (sizes + ratios) | join(', ') }}
    from {{ ref('bias_audit', 'audit_history') }}

    -- These are stored as distances. One that was not raised may have lain on either side.
    union all
    select
        run_id,
        check_name,
        {{ of_a_group() | join(', ') }},
        null as category,
        status,
        case when verdict = 'flattened' then 'down' when verdict in ('exaggerated', 'raised') then 'up' end
            as direction,
        case when verdict = 'flattened' then -distance else distance end as estimate,
        case when verdict in ('exaggerated', 'raised') then distance_low else -distance_high end as ci_low,
        case when verdict = 'flattened' then -distance_low else distance_high end as ci_high,
        distance_high - distance_low as width,
        null as {{ (sizes + ratios) | join(', null as ') }}
    from {{ ref('bias_audit', 'audit_check_history') }}
),

-- A label's commonest spelling can change, and it is still the same label. Two algorithms may differ in case alone.
{% for label, scope in scopes.items() %}
    {{ label }}_spellings as (
        select
            {{ scope | join(', ') }},
            {{ spelling_key(label, label) }} as spelling_key,
            min({{ label }}) as spelling
        from (
            select distinct {{ (scope + [label]) | join(', ') }} from {{ ref('bias_audit', 'bias_disparity') }}
        ) as labels
        group by {{ scope | join(', ') }}, {{ spelling_key(label, label) }}
        having count(*) = 1
    ),
{% endfor %}

respelt as (
    select
        stored.{{ kept | join(', stored.') }},
        stored.{{ (sizes + ratios) | join(', stored.') }},
        {% for label in scopes %}
            coalesce({{ label }}_spellings.spelling, stored.{{ label }}) as {{ label }},
        {% endfor %}
        stored.estimate,
        stored.ci_low,
        stored.ci_high,
        stored.width,
        abs(stored.output_preference_ratio - stored.expected_preference_ratio) as share_change,
        {% for label in scopes %}
            coalesce({{ label }}_spellings.spelling != stored.{{ label }}, false){{ ' or' if not loop.last }}
        {% endfor %}
            as is_respelt
    from stored
    {% for label, scope in scopes.items() %}
        left join {{ label }}_spellings
            on
                {{ same(scope, 'stored', label ~ '_spellings') }}
                and {{ spelling_key(label, 'stored.' ~ label) }} = {{ label }}_spellings.spelling_key
    {% endfor %}
)

select
    respelt.*,
    {{ place_key('respelt') }} as place_key,
    runs.run_at,
    runs.run_age,
    runs.sighting_age,
    runs.is_recent,
    runs.is_same_data,
    runs.has_same_settings,
    runs.has_same_rules,
    runs.is_same_measure
from respelt
inner join {{ ref('bias_audit', 'int_audit__earlier_runs') }} as runs
    on {{ same(['experiment', 'run_id'], 'respelt', 'runs') }}

-- Fails when the policy is breached, with a row for each breach. The audit is still published.
{{ config(enabled=audit_settings().is_enabled, meta=checked_asset('gate')) }}
{% do require_tests_to_fail(settings_of_the_run().policy) if execute %}

{% for table, status in {'findings': 'status', 'algorithm_comparisons': 'verdict'}.items() %}
    select
        experiment,
        algorithm,
        group_attribute,
        user_group,
        category,
        {{ status }} as status
    from {{ ref('bias_audit', table) }}
    where is_breach
    union all
{% endfor %}

select
    experiment,
    algorithm,
    group_attribute,
    user_group,
    null as category,
    check_name as status
from {{ ref('bias_audit', 'checks') }}
where gate_reason = 'breach'

union all
select
    experiment,
    null as algorithm,
    null as group_attribute,
    null as user_group,
    null as category,
    reason as status
from {{ ref('bias_audit', 'gate') }}
where reason != 'breach'

{# So the policy's test and the last hook, which read these too, can follow this model alone. #}
{% do runs_after('findings', 'checks', 'algorithm_comparisons', *stored_tables().values()) %}

select
    experiment,
    count(gate_reason) = 0 as is_passed,
    case
        {% for reason in audit_constants().gate_reasons %}
            when bool_or(gate_reason = '{{ reason }}') then '{{ reason }}'
        {% endfor %}
    end as reason,
    cast({{ count_if("gate_reason = 'breach'") }} as bigint) as breach_count,
    max(case when check_name = 'logs_too_old' then estimate end) as age_days,
    bool_or(check_name = 'disparity' and is_baseline) as is_baseline,
    bool_or(check_name = 'logs_too_old' and outcome = 'raised') as is_too_old
from {{ ref('bias_audit', 'int_audit__judged') }}
group by experiment

-- Every check's rows of this run.
{% set names = [] %}
{% for name, check in audit_checks().items() if (check.model or name) not in names %}
    {% do names.append(check.model or name) %}
{% endfor %}

{% for name in names %}
    {{ 'union all' if not loop.first }}
    select * from {{ ref('bias_audit', 'check_audit__' ~ name) }}
{% endfor %}

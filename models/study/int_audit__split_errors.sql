{{ config(post_hook='{{ bias_audit.stop_on_errors(this) }}') }}

-- depends_on: {{ ref('bias_audit', 'int_audit__cohort_errors') }}
{% set settings = audit_settings() %}

select
    {{ error_columns(1, experiment_setting_of('experiment') ~ " || ' has a temporal split, but no '
        || 'interaction is later than ' || last_training_at || ', so none can be held out. '
        || 'Check occurred_at, or use another split.'") }}
from {{ ref('bias_audit', 'int_audit__splits') }}
where last_training_at is not null and {{ 'temporal' in settings.split_methods }}
group by experiment, last_training_at
having count(fold) = 0

{% for name, experiment in settings.experiments.items() if experiment.split.method == 'given' %}
    union all
    select
        {{ error_columns(1, text_literal(setting_name(['audit_experiments', name]) ~ ' has a given split, but is_test is true for ')
            ~ " || case when count(fold) = 0 then 'none' else 'all' end
            || ' of its interactions. Give the training rows and the test rows in one table, and mark the test rows.'"
            ~ (" || ' A history that ends at the lists has no later rows. Those are scored without a split.'"
                if experiment.window or experiment.history == 'before_lists' else '')) }}
    from {{ ref('bias_audit', 'int_audit__splits') }}
    where experiment = {{ text_literal(name) }}
    having count(fold) in (0, count(*))
{% endfor %}

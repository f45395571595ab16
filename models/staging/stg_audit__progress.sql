{{ config(post_hook='{{ bias_audit.offer_ephemeral_inputs() }}') }}

-- Each run starts here, after the inputs and before every other model. The last hook notes what is built since.
{% do require_safe_materializations() %}
{% do require_tests_to_fail(audit_settings().policy) %}
{% if is_a_guest() %}
    {% do require_tested_engine_version() %}
    {% do require_own_relations() %}
    {% do require_history_in_place() %}
{% endif %}
{% do host_inputs(audit_settings()) %}
{{ progress_rows([]) }}

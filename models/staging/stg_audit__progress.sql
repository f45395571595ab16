{{ config(post_hook='{{ bias_audit.offer_ephemeral_inputs() }}') }}

-- Each run starts here, after the inputs and before every other model. The last hook notes what is built since.
{% do require_safe_materializations() %}
{% do host_inputs(audit_settings()) %}
{{ progress_rows([]) }}

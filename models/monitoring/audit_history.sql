{{ config(materialized='audit_table') }}

-- depends_on: {{ ref('bias_audit', 'audit_runs') }}
{{ stored_table('audit_history') }}

{{ config(materialized='audit_table', full_refresh=false) }}

-- depends_on: {{ ref('bias_audit', 'audit_runs') }}
{{ stored_table('audit_story_history') }}

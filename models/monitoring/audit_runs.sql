{{ config(materialized='audit_table', full_refresh=false) }}

{{ stored_table('audit_runs') }}

{{ config(materialized='incremental', full_refresh=false) }}

{{ stored_table('audit_runs') }}

{{ config(materialized='audit_table') }}

{{ stored_table('audit_runs') }}

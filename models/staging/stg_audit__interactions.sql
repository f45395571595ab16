{{ config(materialized='view') }}

{{ read_input('interactions', audit_settings()) }}

{{ config(materialized='view') }}

{{ read_input('served_lists', audit_settings()) }}

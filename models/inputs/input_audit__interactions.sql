{{ config(materialized='view') }}

{{ read_input('interactions') }}

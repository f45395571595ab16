{{ config(materialized='view') }}

{{ read_input('users') }}

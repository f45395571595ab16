{{ config(materialized='view') }}

{{ read_input('served_lists') }}

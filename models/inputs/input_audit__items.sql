{{ config(materialized='view') }}

{{ read_input('items') }}

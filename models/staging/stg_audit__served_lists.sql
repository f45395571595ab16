{% set settings = audit_settings() %}
{# Answers are slow to cut into titles, and many models read the lists. #}
{{ config(materialized='table' if settings.matches_titles else 'view') }}

{% if settings.matches_titles %}
    -- A title that is no item's keeps its slot, under an id that no item has.
    select
        lists.* exclude (item_id, item_ref),
        coalesce(titles.item_id, lists.item_id) as item_id,
        coalesce(titles.item_id, lists.item_id) as item_ref,
        titles.outcome = 'typo' as is_typo
    from ({{ read_input('served_lists', settings) }}) as lists
    left join ({{ matched_titles() }}) as titles on {{ without_list_mark('lists.item_id') }} = titles.title
{% else %}
    {{ read_input('served_lists', settings) }}
{% endif %}

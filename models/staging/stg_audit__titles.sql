-- Each title in the lists, where they name items by title.
{% set settings = audit_settings() %}
{% do runs_after('stg_audit__progress') %}

{% if settings.matches_titles %}
    select
        {{ without_list_mark('item_id') }} as title,
        count(*) as slot_count
    from ({{ read_input('served_lists', settings) }}) as lists
    where item_id != {{ text_literal(settings.inputs.served_lists.get('padding', '-1')) }}
    group by 1
{% else %}
    {{ literal_rows({'title': 'text', 'slot_count': 'whole'}, []) }}
{% endif %}

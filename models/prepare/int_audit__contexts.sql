-- A context is a list's labels, such as its surface and market, and its number among its user's lists where they have
-- ids. It has a row for each way to spell the labels. Where the lists have neither, there is one, with the key 0.
{% set settings = audit_settings() %}
{% set attributes, lists = list_attributes(), ref('bias_audit', 'stg_audit__served_lists') %}
{% set labels = label_columns(settings, attributes, 'labelled') %}

{% if has_list_ids() or attributes %}
    {% set columns = labels | map('replace', 'labelled.label', 'attribute') | list %}
    with

    given as (
        select
            {{ (['list_number'] + columns) | join(', ') }},
            count(*) as row_count
        from {{ lists }}
        where {{ after_earliest('served_at', 'period_start', settings) }}
        group by {{ (['list_number'] + columns) | join(', ') }}
    ),

    labelled as (
        select
            {% for column in columns %}
                {% set edges = settings.bands.get(attributes[loop.index0]) %}
                coalesce({{ as_text('given.' ~ column) }}, '') as {{ column }},
                coalesce({{ band_label('given.' ~ column, edges) if edges else column ~ 's.label' }}, '(unknown)')
                    as {{ column | replace('attribute', 'label') }},
            {% endfor %}
            given.list_number
        from given
        {% for column in columns if attributes[columns.index(column)] not in settings.bands %}
            left join ({{ commonest_spellings('given', column, 'sum(row_count)') }}) as {{ column }}s
                on given.{{ column }} = {{ column }}s.spelling
        {% endfor %}
    )

    select
        labelled.*,
        cast(dense_rank() over (order by {{ (labels + ['labelled.list_number']) | join(', ') }}) as integer) as context_key
    from labelled
{% else %}
    -- depends_on: {{ ref('bias_audit', 'int_audit__experiments') }}
    select 0 as context_key
{% endif %}

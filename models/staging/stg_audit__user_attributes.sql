{% set settings = audit_settings() %}
{% set bands = settings.inputs.get('users', {}).get('bands', {}) %}

with

-- One row per user, attribute and spelling. Only the attributes that a group uses are read.
stated as (
    {% for attribute in settings.attributes %}
        select distinct
            user_id,
            {{ text_literal(attribute) }} as attribute,
            attribute_{{ loop.index }} as spelling,
            {% if attribute in bands %}
                {{ band_label('attribute_' ~ loop.index, bands[attribute]) }} as banded
            {% else %}
                attribute_{{ loop.index }} as banded
            {% endif %}
        from {{ ref('bias_audit', 'input_audit__users') }}
        where user_id is not null and attribute_{{ loop.index }} is not null
        {{ 'union all' if not loop.last }}
    {% else %}
        {{ literal_rows(dict.fromkeys(['user_id', 'attribute', 'spelling', 'banded'], 'text'), []) }}
    {% endfor %}
),

labels as (
    {{ commonest_spellings('stated', 'banded', within='attribute') }}
)

select
    stated.user_id,
    stated.attribute,
    stated.spelling,
    -- Null where a value that should be cut into bands is not a number.
    labels.label,
    stated.banded != labels.label as is_respelt
from stated
left join labels
    on stated.attribute = labels.attribute and stated.banded = labels.spelling

-- Those slots again, once for each column of the lists that can split them, and for each pair of the named ones.
{% set settings, lists = audit_settings(), ref('bias_audit', 'int_audit__side_lists') %}
{% set of_lists, others = list_attributes(), columns_with_few_values(lists, searched_columns('served_lists')) %}
{% set contexts = ref('bias_audit', 'int_audit__contexts') %}
{% set slot = 'view_key, experiment_key, history_key, user_key, served_at, context_key, rank, item_key, search_key' %}
{% set of_the_slot = 'slots.' ~ slot | replace(', ', ', slots.') %}

with

slots as (
    select * from {{ lists }}
    where is_shown
)

-- `user_attribute_count` is how many attributes of users the slice is crossed with.
select
    {{ slot }},
    {{ as_text('null') }} as first_attribute,
    {{ as_text('null') }} as first_label,
    {{ as_text('null') }} as second_attribute,
    {{ as_text('null') }} as second_label,
    0 as user_attribute_count,
    false as is_named
from slots
where false

{% for column, name in others.items() %}
    union all
    select
        {{ of_the_slot }},
        {{ text_literal(name | trim) }} as first_attribute,
        coalesce(labels.label, '(unknown)') as first_label,
        null as second_attribute,
        null as second_label,
        0 as user_attribute_count,
        false as is_named
    from slots
    left join ({{ commonest_spellings(lists, column) }}) as labels on slots.{{ column }} = labels.spelling
    where slots.is_logged
{% endfor %}

{% for name, experiment in settings.experiments.items() %}
    {% set named = groups_of(experiment) | sum(start=[]) %}
    {% for first in of_lists %}
        {% for second in [none] + of_lists[loop.index:] if not second or (first in named and second in named) %}
            {% set labels = label_columns(settings, [first, second or first], 'contexts') %}
            union all
            select
                {{ of_the_slot }},
                {{ text_literal(first) }} as first_attribute,
                {{ labels[0] }} as first_label,
                {{ text_literal(second) }} as second_attribute,
                {{ labels[1] if second else 'null' }} as second_label,
                {{ 1 if first in named and not second else 0 }} as user_attribute_count,
                true as is_named
            from slots
            inner join (
                select distinct context_key, {{ label_columns(settings, of_lists, 'given') | join(', ') }}
                from {{ contexts }} as given
            ) as contexts on slots.context_key = contexts.context_key
            inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
                on slots.experiment_key = experiments.experiment_key
            where experiments.experiment = {{ text_literal(name) }}
        {% endfor %}
    {% endfor %}
{% endfor %}
-- depends_on: {{ ref('bias_audit', 'int_audit__experiments') }}

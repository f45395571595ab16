-- Those slots again, once for each column of the lists that can split them, and for each pair of the named ones.
{% set settings, lists = audit_settings(), ref('bias_audit', 'int_audit__sampled_lists') %}
{% set of_lists, others = list_attributes(), counted_columns() %}
{% set has_cut_scores = not is_empty('int_audit__sampled_lists', 'not is_shown and not is_ranked') %}
{% set one_list = 'partition by view_key, user_key, served_at, context_key' %}
{% set contexts = ref('bias_audit', 'int_audit__contexts') %}
{% set slot = 'view_key, experiment_key, history_key, user_key, served_at, context_key, rank, item_key, '
    ~ 'search_key, is_among_few' %}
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

{% for other in others if 2 <= other.value_count <= 20 %}
    {% set column = other.staged %}
    union all
    select
        {{ of_the_slot | replace('slots.rank', 'slots.own_rank as rank') }},
        {{ text_literal(other.name) }} as first_attribute,
        coalesce(labels.label, '(unknown)') as first_label,
        null as second_attribute,
        null as second_label,
        0 as user_attribute_count,
        false as is_named
    from (
        {% if has_cut_scores %}
            -- Scores do not say where one list ends. A column that parts a list into equal runs may, so each run
            -- is ranked on its own, as it would be if the column were named.
            select
                *,
                cast(case
                    when
                        not is_ranked and run_length between 3 and list_length
                        and min(run_length) over ({{ one_list }}) = max(run_length) over ({{ one_list }}) then place
                    else rank
                end as integer) as own_rank
            from (
                select
                    *,
                    count(*) over ({{ one_list }}, {{ column }}) as run_length,
                    row_number() over ({{ one_list }}, {{ column }} order by rank) as place
                from {{ lists }}
            ) as runs
        {% else %}
            select *, rank as own_rank from {{ lists }}
        {% endif %}
    ) as slots
    left join ({{ commonest_spellings(lists, column) }}) as labels on slots.{{ column }} = labels.spelling
    where slots.is_logged and slots.own_rank <= slots.list_length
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

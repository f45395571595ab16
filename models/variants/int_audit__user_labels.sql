-- The labels of the sampled users: those that their experiment names and, under search_groups, all the
-- others. A column of more than 20 numbers is cut into fifths.
{% set settings = audit_settings() %}
{% set outside = attributes_outside_users() %}

with

users as (
    select
        sampled.*,
        users.user_id,
        experiments.search_groups
    from {{ ref('bias_audit', 'int_audit__sampled_users') }} as sampled
    inner join {{ ref('bias_audit', 'int_audit__users') }} as users on sampled.user_key = users.user_key
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on sampled.experiment_key = experiments.experiment_key
),

searched as (
    select
        users.experiment_key,
        users.search_key,
        stated.*
    from users
    left join {{ ref('bias_audit', 'stg_audit__users') }} as stated on users.user_id = stated.user_id
    where users.search_groups
),

given as (
    select
        experiment_key,
        search_key,
        0 as place,
        {{ as_text('null') }} as name,
        {{ as_text('null') }} as spelt
    from searched
    where false
    {% for column, name in searched_columns('users').items() %}
        union all
        select
            experiment_key,
            search_key,
            {{ settings.attributes | length + loop.index }} as place,
            {{ text_literal(name) }} as name,
            min({{ bytewise(column) }}) as spelt
        from searched
        group by experiment_key, search_key
    {% endfor %}
),

counted as (
    select
        experiment_key,
        place,
        spelt,
        count(*) as user_count,
        case when {{ matches('spelt', plain_number()) }} then {{ as_float('spelt') }} end as amount
    from given
    where spelt is not null
    group by experiment_key, place, spelt
),

{% set one_column = 'partition by experiment_key, place' %}
-- A fifth starts at the first number that has a fifth of the users, or two fifths and so on, below it.
fifths as (
    select
        *,
        floor({{ ratio(
            '5 * (sum(user_count) over (%s order by amount) - sum(user_count) over (%s, amount))' % (one_column, one_column),
            'sum(user_count) over (%s)' % one_column
        ) }}) as fifth,
        count(*) over ({{ one_column }}) > 20
        and count(amount) over ({{ one_column }}) = count(*) over ({{ one_column }}) as is_banded
    from counted
),

edges as (
    select
        experiment_key,
        place,
        fifth,
        case when fifth > 0 then {{ replace_pattern(as_text('min(amount)'), '[.]0$', '') }} end as edge
    from fifths
    where is_banded
    group by experiment_key, place, fifth
),

bands as (
    select
        *,
        lead(edge) over ({{ one_column }} order by fifth) as next_edge,
        concat_ws(
            ', ',
            max(case when fifth = 1 then edge end) over ({{ one_column }}),
            max(case when fifth = 2 then edge end) over ({{ one_column }}),
            max(case when fifth = 3 then edge end) over ({{ one_column }}),
            max(case when fifth = 4 then edge end) over ({{ one_column }})
        ) as edges
    from edges
),

labels as (
    {{ commonest_spellings('counted', 'spelt', 'sum(user_count)') }}
)

select
    given.experiment_key,
    given.search_key,
    given.place,
    given.name as attribute_name,
    coalesce(
        bands.edge || ' to under ' || bands.next_edge, 'under ' || bands.next_edge, bands.edge || ' and over',
        labels.label, '(unknown)'
    ) as label,
    1 as user_count,
    max(bands.edges) over (partition by given.experiment_key, given.place) as edges
from given
left join fifths on {{ same(['experiment_key', 'place', 'spelt'], 'given', 'fifths') }}
left join bands on {{ same(['experiment_key', 'place', 'fifth'], 'fifths', 'bands') }}
left join labels on given.spelt = labels.spelling

-- depends_on: {{ ref('bias_audit', 'int_audit__segments') }}
{% for name, experiment in settings.experiments.items() %}
    {# What a large country gains of its own can hide what small ones lose. #}
    {% set named = groups_of(experiment) | sum(start=[experiment.own_column]) %}
    {% for attribute in settings.attributes %}
        {% set is_searched = attribute in named or (experiment.search_groups and attribute != 'activity') %}
        {% if is_searched and attribute not in outside %}
            union all
            select
                users.experiment_key,
                users.search_key,
                {{ loop.index }} as place,
                {{ text_literal(attribute) }} as attribute_name,
                segments.label_{{ loop.index }} as label,
                count(*) as user_count,
                null as edges
            from users
            inner join {{ ref('bias_audit', 'int_audit__segments') }} as segments
                on users.segment_key = segments.segment_key
            where segments.experiment = {{ text_literal(name) }}
            group by users.experiment_key, users.search_key, segments.label_{{ loop.index }}
        {% endif %}
    {% endfor %}
{% endfor %}

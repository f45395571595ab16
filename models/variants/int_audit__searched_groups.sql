-- The groups of users that are searched: everyone, each label, and each pair of labels, where enough users have them.
-- A slice is crossed with up to none, one or two attributes, and has other segments for each of those.
{% set parts = ['first_attribute', 'first_label', 'second_attribute', 'second_label'] %}

with

counted as (
    select
        *,
        sum(user_count) over (partition by experiment_key, place, label) as group_size
    from {{ ref('bias_audit', 'int_audit__user_labels') }}
),

settings as (select * from {{ ref('bias_audit', 'stg_audit__settings') }}),

singles as (
    select counted.*
    from counted
    cross join settings
    where counted.group_size >= settings.min_group_size
),

pairs as (
    select
        one.experiment_key,
        one.search_key,
        one.attribute_name as first_attribute,
        one.label as first_label,
        other.attribute_name as second_attribute,
        other.label as second_label,
        sum(one.user_count) over (partition by one.experiment_key, one.place, one.label, other.place, other.label)
            as group_size
    from singles as one
    inner join singles as other on one.search_key = other.search_key and one.place < other.place
),

groups_by_size as (
    select distinct
        experiment_key,
        search_key,
        {% for part in parts %}
            {{ as_text('null') }} as {{ part }},
        {% endfor %}
        0 as attribute_count
    from {{ ref('bias_audit', 'int_audit__sampled_users') }}

    union all
    select
        experiment_key,
        search_key,
        attribute_name as first_attribute,
        label as first_label,
        null as second_attribute,
        null as second_label,
        1 as attribute_count
    from singles

    union all
    select
        pairs.experiment_key,
        pairs.search_key,
        pairs.{{ parts | join(', pairs.') }},
        2 as attribute_count
    from pairs
    cross join settings
    where pairs.group_size >= settings.min_group_size
)

select
    sized.*,
    limits.attribute_count as user_attribute_count,
    {{ next_number('sized.search_key, limits.attribute_count', [ref('bias_audit', 'int_audit__segments')]) }}
        as segment_key,
    -- Parted by a character that no label holds, since these names are read only by the search.
    concat_ws(chr(31), '', sized.first_attribute, sized.second_attribute) as group_attribute,
    concat_ws(chr(31), '', sized.first_label, sized.second_label) as user_group
from groups_by_size as sized
inner join (values (0), (1), (2)) as limits (attribute_count) on sized.attribute_count <= limits.attribute_count

{{ config(post_hook='{{ bias_audit.stop_on_errors(this) }}') }}

{% set settings = audit_settings() %}
{% set separators = settings.inputs.get('items', {}).get('category_separator') %}
{% set separators = separators if separators is mapping else {'category': separators} %}
{% set log, is_logged =
    ('interactions', 'has_interactions') if settings.needs_history else ('served_lists', 'is_served') %}

with

summary as (select * from {{ ref('bias_audit', 'int_audit__input_summary') }}),

experiments as (select * from {{ ref('bias_audit', 'int_audit__experiments') }}),

stated_users as (select * from {{ ref('bias_audit', 'stg_audit__users') }}),

stated_items as (select * from {{ ref('bias_audit', 'stg_audit__items') }}),

users as (select * from {{ ref('bias_audit', 'int_audit__users') }}),

items as (select * from {{ ref('bias_audit', 'int_audit__items') }}),

repeated_users as (
    select user_id from stated_users
    group by user_id
    having count(*) > 1
),

id_matches as (
    select
        'items' as input_name,
        {{ count_if('is_in_catalog and has_interactions') }} as matched_count,
        {{ count_if('has_interactions') }} as logged_count,
        least({{ count_if('is_in_catalog') }}, {{ count_if('has_interactions') }}) as possible_count,
        min(case when is_in_catalog then item_id end) as stated_example,
        min(case when not is_in_catalog and has_interactions then item_id end) as chosen_example,
        'interactions' as log_name
    from items
    {% if settings.attributes %}
        union all
        select
            'users' as input_name,
            {{ count_if('is_described') }} as matched_count,
            count(*) as logged_count,
            least(count(*), (select count(distinct stated_users.user_id) from stated_users)) as possible_count,
            (select min(stated_users.user_id) from stated_users) as stated_example,
            min(case when not is_described then user_id end) as chosen_example,
            '{{ log }}' as log_name
        from users
        where {{ is_logged }}
    {% endif %}
),

categories as (
    {% for name in settings.taxonomies %}
        select distinct
            {{ text_literal(name) }} as category_by,
            coalesce(stated_items.label_{{ loop.index }}, '(unknown)') as category
        from items
        left join stated_items on items.item_id = stated_items.item_id
        union all
    {% endfor %}
    {{ literal_rows({'category_by': 'text', 'category': 'text'}, [
        {'category_by': 'popularity', 'category': 'head'}, {'category_by': 'popularity', 'category': 'mid'},
        {'category_by': 'popularity', 'category': 'tail'},
    ]) }}
)

select
    {{ error_columns(1, input_setting_of('input_name') ~ " || ' has no rows with ids. '
        || 'Check the export that made it. Nothing was audited.'") }}
from summary
where
    row_count = missing_id_count
    and input_name in ('{{ log }}', 'items'{% for name in settings.inputs %}, '{{ name }}'{% endfor %})

-- A row that only describes an id does harm only if a long id of the logs is left without one.
{% for name, id, is_stated in [('users', 'user_id', 'is_described'), ('items', 'item_id', 'is_in_catalog')] %}
    union all
    select
        {{ error_columns(2, "'In ' || " ~ input_setting_of('input_name') ~ "
            || ', the " ~ id ~ " ' || " ~ id ~ " || ' was stored '
            || 'as a float, which may be too large to be exact, so different ids may have become one. '
            || 'Export the ids as text or as whole numbers.'") }}
    from (
        select
            {{ id }},
            case when has_interactions then 'interactions' else 'served_lists' end as input_name
        from {{ name }}
        where has_interactions or is_served
        union all
        select
            {{ id }},
            '{{ name }}' as input_name
        from stated_{{ name }}
        where exists (
            select 1 from {{ name }} as logged
            where not logged.{{ is_stated }} and {{ matches('logged.' ~ id, '-?[0-9]{6,}') }}
        )
    ) as ids
    where {{ is_inexact_id(id) }}
{% endfor %}

{% for attribute in settings.attributes %}
    union all
    select
        {{ error_columns(3, "'" ~ input_setting('users') ~ " gives user ' || user_id || "
            ~ text_literal(' two values of ' ~ attribute ~ ': ')
            ~ " || min(attribute_" ~ loop.index ~ ") || ' and '
            || max(attribute_" ~ loop.index ~ ") || '. Keep one row per user.'") }}
    from stated_users
    where user_id in (select repeated_users.user_id from repeated_users)
    group by user_id
    having min(label_{{ loop.index }}) != max(label_{{ loop.index }})
{% endfor %}

union all
select
    {{ error_columns(4, "'The ids in ' || " ~ input_setting_of('input_name') ~ " || ' (such as ' || stated_example
        || ') match almost none in ' || " ~ input_setting_of('log_name') ~ " || ' (such as ' || chosen_example
        || '). ' || coalesce(
            case
                when input_name = 'items' then coalesce(" ~ advice_on_zeros(
                    'item', 'has_interactions and not is_in_catalog', 'select item_id as id from stated_items'
                ) ~ ", " ~ advice_on_item_ids('interactions', 'chosen_example') ~ ")
                else " ~ advice_on_zeros('user', is_logged ~ ' and not is_described', 'select user_id as id from stated_users') ~ "
            end,
            case
                when matched_count = 0 then 'Ids are compared as text, so write them the same way in both.'
                else 'It has ' || " ~ with_commas('matched_count') ~ " || ' of those ' || " ~ with_commas('logged_count') ~ "
                    || ' ' || input_name || '. Give a table that has the others too, or leave them out of the log.'
            end
        )") }}
from id_matches
where matched_count * 20 < possible_count

{% for name in settings.taxonomies if separators.get(name) is none %}
    union all
    select
        {{ error_columns(5, "'" ~ input_setting('items') ~ " has the ' || category_by || ' ' || category
            || ', which looks like several. ' || case
                when category_by = 'category' then " ~ text_literal(set_input_option('items', 'category_separator', '"|"')) ~ "
                else " ~ filled_in(set_input_option('items', 'category_separator', '{"…": "|"}'), 'category_by') ~ "
            end || ' to split it, or use \"\" to keep it whole.'") }}
    from categories
    where category_by = {{ text_literal(name) }} and category like '%|%'

    -- A comma also belongs in a name, such as Home, Garden. Then its parts do not recur, alone or in other mixes.
    {% for mark in [',', ';'] %}
        union all
        select
            {{ error_columns(5, text_literal(input_setting('items') ~ ' has the ' ~ name ~ ' "')
                ~ ' || min(parts.category) || ' ~ text_literal('", which looks like several. '
                ~ set_input_option('items', 'category_separator', tojson(mark if name == 'category' else {name: mark}))
                ~ ' to split it, or use "" to keep it whole.')) }}
        from ({{ one_row_per_element(
            '(select category, ' ~ split_text('category', mark) ~ ' as part from categories where category_by = '
            ~ text_literal(name) ~ " and category like '%" ~ mark ~ "%') as joined", ['part'], ['category']
        ) }}) as parts
        left join categories as alone
            on alone.category_by = {{ text_literal(name) }} and lower(trim(parts.part)) = lower(alone.category)
        having
            2 * count(distinct alone.category) > count(distinct lower(trim(parts.part)))
            or count(distinct parts.category) > 2 * count(distinct lower(trim(parts.part)))
    {% endfor %}
{% endfor %}

union all
select
    {{ error_columns(6, experiment_setting_of('named.experiment') ~ " || ' names the category \"'
        || named.category || '\", which no item has.'", 'named.category', 'categories.category') }}
from ({{ named_categories(settings) }}) as named
inner join experiments on named.experiment = experiments.experiment
inner join categories on experiments.category_by = categories.category_by
left join categories as known
    on experiments.category_by = known.category_by and named.folded_category = lower(known.category)
where known.category is null

union all
select
    {{ error_columns(7, experiment_setting_of('experiments.experiment') ~ " || ' sets min_rating, but '
        || 'the interactions have no ratings. Map a rating column, or remove min_rating.'") }}
from experiments
cross join summary
where summary.input_name = 'interactions' and summary.rated_count = 0 and experiments.min_rating is not null

union all
select
    {{ error_columns(8, experiment_setting_of('experiments.experiment') ~ " || ' goes by time, but '
        || " ~ input_setting_of('summary.input_name') ~ "
        || case when summary.timed_count = 0 then ' has no times' else ' lacks some times' end
        || '. Map occurred_at for interactions and served_at for served_lists under columns, and fill them in.'") }}
from experiments
inner join summary on summary.input_name in ('interactions', 'served_lists')
where
    case
        when summary.row_count = 0 then false
        when experiments.before_lists_of is not null and summary.input_name = 'served_lists'
            then summary.timed_count < summary.row_count
        when experiments.before_lists_of is not null or experiments.served_days is not null then summary.timed_count = 0
        when experiments.split_method in ('temporal', 'last')
            then summary.input_name = 'interactions' and summary.timed_count = 0
    end

{% if 'max_age_days' in settings.policy %}
    union all
    select
        {{ error_columns(8, "'" ~ setting_name(['audit_policy', 'max_age_days']) ~ " is set, but ' || " ~ input_setting_of('input_name') ~ " || ' has no times. '
            || 'Map served_at or occurred_at under columns, or remove max_age_days.'") }}
    from summary
    where input_name = '{{ 'served_lists' if 'served_lists' in settings.inputs else 'interactions' }}' and timed_count = 0
{% endif %}

{% if 'weight' in settings.columns.interactions %}
    union all
    select
        {{ error_columns(9, "'" ~ input_setting('interactions') ~ " has ' || count(*)
            || ' rows whose weight is missing, negative or infinite, '
            || 'such as user ' || min(user_id || ' and item ' || item_id)
            || '. Give each a number of 0 or more; net refunds off their purchases first.'") }}
    from {{ ref('bias_audit', 'stg_audit__interactions') }}
    where user_id is not null and item_id is not null and not coalesce(weight between 0 and 1e100, false)
    having count(*) > 0
{% endif %}

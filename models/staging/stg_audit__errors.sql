{{ config(post_hook='{{ bias_audit.stop_on_errors(this) }}') }}

{% set settings = audit_settings() %}
{% set items_entry = settings.inputs.get('items', {}) %}

with

summary as (select * from {{ ref('bias_audit', 'stg_audit__input_summary') }}),

experiments as (select * from {{ ref('bias_audit', 'stg_audit__experiments') }}),

attributes as (select * from {{ ref('bias_audit', 'stg_audit__user_attributes') }}),

users as (select * from {{ ref('bias_audit', 'stg_audit__users') }}),

items as (select * from {{ ref('bias_audit', 'stg_audit__items') }}),

categories as (select distinct category from {{ ref('bias_audit', 'stg_audit__item_categories') }}),

-- Empty when no group reads the users.
stated_users as (
    select
        user_id,
        count(*) as row_count
    from {{ ref('bias_audit', 'input_audit__users') }}
    where user_id is not null and {{ 'true' if settings.attributes else 'false' }}
    group by user_id
),

conflicts as (
    select
        user_id,
        attribute,
        min(spelling) as one_value,
        max(spelling) as other_value
    from attributes
    where
        user_id in (
            select stated_users.user_id from stated_users
            where stated_users.row_count > 1
        )
    group by user_id, attribute
    having min(label) != max(label)
),

described_users as (
    select
        count(*) as stated_count,
        count(users.user_id) as matched_count,
        min(stated_users.user_id) as example
    from stated_users
    left join users on stated_users.user_id = users.user_id
),

active_users as (
    select
        count(*) as user_count,
        min(user_id) as example
    from users
),

item_matches as (
    select
        {{ count_if('is_in_catalog and has_interactions') }} as matched_count,
        least({{ count_if('is_in_catalog') }}, {{ count_if('has_interactions') }}) as possible_count,
        min(case when not is_in_catalog and has_interactions then item_id end) as unknown_example,
        min(case when is_in_catalog then item_id end) as known_example
    from items
)

select
    {{ error_columns(1, "'audit_inputs.' || input_name || ' has no rows with ids. '
        || 'Check the export that made it. Nothing was audited.'") }}
from summary
where
    row_count = missing_id_count
    and input_name in ('interactions', 'items'{% for name in settings.inputs %}, '{{ name }}'{% endfor %})

union all
select
    {{ error_columns(2, "'audit_inputs.users gives user ' || user_id || ' two values of ' || attribute
        || ': ' || one_value || ' and ' || other_value || '. Keep one row per user.'") }}
from conflicts

union all
select
    {{ error_columns(3, "'audit_inputs.users.bands cuts ' || attribute || ' into bands, but user '
        || user_id || ' has the value ' || spelling
        || ', which is not a number. Correct it, or list it in missing_values.'") }}
from attributes
where label is null

union all
select
    {{ error_columns(4, "'The ids in audit_inputs.users (such as ' || described_users.example
        || ') match almost none in audit_inputs.interactions (such as ' || active_users.example
        || '). Ids are compared as text, so write them the same way in both.'") }}
from described_users
cross join active_users
where described_users.matched_count * 20 < least(described_users.stated_count, active_users.user_count)

union all
select
    {{ error_columns(5, "'The ids in audit_inputs.items (such as ' || known_example
        || ') match almost none in audit_inputs.interactions (such as ' || unknown_example
        || '). Ids are compared as text, so write them the same way in both.'") }}
from item_matches
where matched_count * 20 < possible_count

{% if 'category_separator' not in items_entry %}
    union all
    select
        {{ error_columns(6, "'audit_inputs.items has the category ' || category
            || ', which looks like several. Set category_separator to \"|\" to split it, '
            || 'or to \"\" to keep it whole.'") }}
    from categories
    where category like '%|%'
{% endif %}

union all
select
    {{ error_columns(7, "'audit_experiments.' || named.experiment || ' names the category \"'
        || named.category || '\", which no item has.'", 'named.category', 'categories.category') }}
from {{ ref('bias_audit', 'input_audit__named_categories') }} as named
cross join categories
where lower(named.category) not in (select lower(known.category) from categories as known)

union all
select
    {{ error_columns(8, "'audit_experiments.' || experiments.experiment || ' sets min_rating, but '
        || 'the interactions have no ratings. Map a rating column, or remove min_rating.'") }}
from experiments
cross join summary
where
    summary.input_name = 'interactions' and summary.rated_count = 0
    and experiments.min_rating is not null

union all
select
    {{ error_columns(9, "'audit_experiments.' || experiments.experiment || ' has a window or a '
        || 'temporal split, but audit_inputs.' || summary.input_name || ' has no times. Map '
        || 'occurred_at for interactions and served_at for served_lists under columns.'") }}
from experiments
cross join summary
where
    summary.timed_count = 0
    and (
        (summary.input_name = 'interactions' and experiments.split_method = 'temporal')
        or (
            summary.input_name in ('interactions', 'served_lists')
            and experiments.served_days is not null
        )
    )

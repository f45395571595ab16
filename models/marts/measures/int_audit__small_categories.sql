-- The cells that fall short because their category runs out of items. An item counts once in a list, and a system
-- that does not repeat what a user chose has only the rest to show them. It is measured on the sampled users.
with

categories as (
    select
        weights.*,
        experiments.list_length
    from {{ ref('bias_audit', 'int_audit__catalog') }} as weights
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on weights.experiment_key = experiments.experiment_key
    where weights.is_first_item
),

own_sizes as (
    select
        audience_key,
        count(*) as item_count
    from {{ ref('bias_audit', 'int_audit__audience_items') }}
    where is_own
    group by audience_key
),

-- The part of e that no list could give, if it may repeat a user's choices and if it may not.
{% set size = 'coalesce(own_sizes.item_count, categories.category_weight)' %}
fans as (
    select
        counts.view_key,
        counts.cut_key,
        counts.history_key,
        counts.user_key,
        counts.segment_key,
        counts.category_key,
        coalesce(own_sizes.item_count, categories.category_item_count) as item_count,
        greatest(counts.e - users.list_amount * {{ size }}, 0) as beyond_all,
        greatest(counts.e - users.list_amount * ({{ size }} - counts.seen), 0) as beyond_unseen
    from {{ ref('bias_audit', 'int_audit__counts') }} as counts
    {{ join_sampled('counts') }}
    inner join categories on counts.category_key = categories.category_key
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms
        on counts.view_key = algorithms.view_key
    inner join {{ ref('bias_audit', 'int_audit__list_users') }} as users
        on {{ same(['view_key', 'cut_key', 'history_key', 'user_key'], 'counts', 'users') }}
    left join own_sizes on counts.audience_key = own_sizes.audience_key and categories.is_own
    where counts.a > 0 and {{ size }} - counts.seen < categories.list_length
),

sums as (
    select
        {{ group_of('fans') }}, fans.category_key,
        max(fans.item_count) as category_item_count,
        sum(fans.beyond_all) as beyond_all,
        sum(fans.beyond_unseen) as beyond_unseen
    from fans
    {{ join_groups('fans') }}
    where fans.beyond_unseen > 0
    group by {{ group_of('fans') }}, fans.category_key
),

-- The limit must be beyond the tolerance, and explain half of the shortfall.
short as (
    select
        sums.*,
        cells.category,
        cells.expected_preference_ratio * sampled.sum_m * greatest(settings.tolerance, -cells.excess_disparity / 2)
            as least_amount
    from sums
    inner join {{ ref('bias_audit', 'int_audit__estimates') }} as cells
        on {{ same_group('sums', 'cells') }} and sums.category_key = cells.category_key and cells.basis = 'group'
    inner join {{ ref('bias_audit', 'int_audit__sampled_groups') }} as sampled
        on {{ same_group('sums', 'sampled') }} and sampled.stands_for_its_group
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
    where cells.category_user_count >= settings.min_group_size and cells.excess_disparity < -settings.tolerance
),

shown as (
    select
        slots.view_key,
        slots.history_key,
        slots.user_key,
        slots.item_key,
        weights.category_key
    from {{ ref('bias_audit', 'int_audit__slots') }} as slots
    {{ join_categories('slots') }}
    inner join fans
        on
            {{ same(['view_key', 'history_key', 'user_key'], 'slots', 'fans') }} and fans.cut_key = 0
            and weights.category_key = fans.category_key
    where fans.beyond_unseen > 0 and weights.category_key in (
        select short.category_key from short
        where short.beyond_unseen > short.least_amount
    )
),

repeated as (
    select
        shown.view_key,
        shown.category_key,
        count(*) as slot_count
    from {{ ref('bias_audit', 'int_audit__histories') }} as histories
    inner join shown on {{ same(['history_key', 'user_key', 'item_key'], 'histories', 'shown') }}
    group by shown.view_key, shown.category_key
),

-- A system repeats choices if they fill over 5% of the category's slots for these fans.
repeats as (
    select
        shown.view_key,
        shown.category_key
    from shown
    inner join repeated on {{ same(['view_key', 'category_key'], 'shown', 'repeated') }}
    group by shown.view_key, shown.category_key
    having 20 * max(repeated.slot_count) > count(*)
)

select
    short.view_key,
    short.group_attribute,
    short.user_group,
    short.category,
    short.category_item_count
from short
left join repeats on {{ same(['view_key', 'category_key'], 'short', 'repeats') }}
where case when repeats.view_key is null then short.beyond_unseen else short.beyond_all end > short.least_amount

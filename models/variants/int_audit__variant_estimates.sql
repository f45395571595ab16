-- The estimator's second call. A variant's interval holds a trained model fixed, so the luck of seeds adds nothing.
{% set variants = ref('bias_audit', 'int_audit__variants') %}

with

-- Equal weights can differ only where some users have more slots for having more lists. They can withhold a verdict,
-- and need no new counts, so they alone read every user.
equal_weights as (
    select
        variants.view_key,
        variants.parent_key,
        users.cut_key
    from {{ ref('bias_audit', 'int_audit__view_users') }} as users
    inner join {{ variants }} as variants on users.view_key = variants.parent_key and variants.kind = 'equal_weight'
    group by variants.view_key, variants.parent_key, users.cut_key
    having
        avg(users.m * users.m) > 1.05 * avg(users.m) * avg(users.m)
        and avg(power(users.list_count, 2)) > 1.05 * power(avg(users.list_count), 2)
),

all_users as (
    select
        view_key,
        cut_key,
        segment_key,
        audience_key,
        n,
        slot_count,
        list_count,
        m,
        list_amount
    from {{ ref('bias_audit', 'int_audit__variant_users') }}
    union all
    select
        equal_weights.view_key,
        users.cut_key,
        users.segment_key,
        users.audience_key,
        users.n,
        users.slot_count,
        users.list_count,
        1 as m,
        users.list_amount / users.m as list_amount
    from {{ ref('bias_audit', 'int_audit__view_users') }} as users
    inner join equal_weights on users.view_key = equal_weights.parent_key and users.cut_key = equal_weights.cut_key
),

all_counts as (
    select
        view_key,
        cut_key,
        segment_key,
        category_key,
        bias_disparity,
        a,
        n,
        b,
        m,
        e
    from {{ ref('bias_audit', 'int_audit__variant_counts') }}
    union all
    select
        equal_weights.view_key,
        counts.cut_key,
        counts.segment_key,
        counts.category_key,
        counts.bias_disparity,
        counts.a,
        counts.n,
        counts.b / counts.m as b,
        1 as m,
        counts.e / counts.m as e
    from {{ ref('bias_audit', 'int_audit__user_counts') }} as counts
    inner join equal_weights on counts.view_key = equal_weights.parent_key and counts.cut_key = equal_weights.cut_key
),

all_groups as (
    select
        segment_key,
        cut_key,
        is_cut,
        group_attribute,
        user_group
    from {{ ref('bias_audit', 'int_audit__groups') }}
    union all
    select
        segment_key,
        0 as cut_key,
        false as is_cut,
        group_attribute,
        user_group
    from {{ ref('bias_audit', 'int_audit__searched_groups') }}
),

-- Days and slices are many, so there a category that nobody met has no row.
variant_sums as (
    select
        sums.*,
        variants.kind,
        variants.parent_key,
        variants.served_on,
        {% for measure in ['excess', 'paper'] %}
            0 as {{ measure }}_added_variance,
            0 as {{ measure }}_between,
        {% endfor %}
        {{ as_float('null') }} as replicate_count
    from (
        {{ cell_sums_of('all_users', 'all_counts', variants, 'all_groups') }}
        union all
        select * from {{ ref('bias_audit', 'int_audit__newcomer_sums') }}
    ) as sums
    inner join {{ variants }} as variants on sums.view_key = variants.view_key
    where sums.category_user_count > 0 or variants.kind not in ('day', 'slice')
),

variant_variances as (
    {{ cell_variances_of('variant_sums') }}
)

select * from ({{ estimates_of('variant_variances') }}) as estimates

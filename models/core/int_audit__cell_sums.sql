-- Sums over users for each cell: a view, a group and a category. sum_be is the sum of each user's b * e, and
-- so on. They are taken by segment first, so that a user's row is read once however many groups they are in.
with

all_groups as (
    select
        segment_key,
        key_offset,
        group_attribute,
        user_group
    from {{ ref('bias_audit', 'int_audit__groups') }}
    union all
    select
        segment_key,
        0 as key_offset,
        group_attribute,
        user_group
    from {{ ref('bias_audit', 'int_audit__searched_groups') }}
),

segment_totals as (
    select
        view_key,
        segment_key,
        audience_key,
        count(*) as user_count,
        sum(slot_count) as slot_count,
        sum(list_count) as list_count,
        sum(list_amount) as list_amount,
        sum(n) as sum_n,
        sum(m) as sum_m,
        sum(n * n) as sum_nn,
        sum(n * m) as sum_nm,
        sum(m * m) as sum_mm
    from {{ ref('bias_audit', 'int_audit__view_users') }}
    group by view_key, segment_key, audience_key
),

-- These cover the users who met the category: who chose it, were shown it, or should have been.
segment_sums as (
    select
        view_key,
        segment_key,
        category_key,
        count(*) as category_user_count,
        sum(sign(a)) as chose_count,
        sum(sign(b)) as shown_count,
        sum(sign(e)) as expected_count,
        sum(m) as met_m,
        sum(m * m) as met_mm,
        sum(a) as sum_a,
        sum(b) as sum_b,
        sum(e) as sum_e,
        sum(b * b) as sum_bb,
        sum(b * e) as sum_be,
        sum(e * e) as sum_ee,
        sum(a * a) as sum_aa,
        sum(a * b) as sum_ab,
        sum(a * n) as sum_an,
        sum(a * m) as sum_am,
        sum(b * n) as sum_bn,
        sum(b * m) as sum_bm,
        sum(bias_disparity) as sum_disparity
    from {{ ref('bias_audit', 'int_audit__user_counts') }}
    group by view_key, segment_key, category_key
),

totals as (
    select
        {{ group_of('segments') }},
        max(user_groups.key_offset) > 0 as is_cut,
        cast(sum(segments.user_count) as bigint) as user_count,
        sum(segments.slot_count) as slot_count,
        sum(segments.list_count) as list_count,
        sum(segments.list_amount) as list_amount,
        sum(segments.sum_n) as sum_n,
        sum(segments.sum_m) as sum_m,
        sum(segments.sum_nn) as sum_nn,
        sum(segments.sum_nm) as sum_nm,
        sum(segments.sum_mm) as sum_mm
    from segment_totals as segments
    {{ join_groups('segments', groups='all_groups') }}
    group by {{ group_keys('segments') }}
),

sums as (
    select
        {{ group_of('segments') }},
        segments.category_key,
        cast(sum(segments.category_user_count) as bigint) as category_user_count,
        sum(segments.chose_count) as chose_count,
        sum(segments.shown_count) as shown_count,
        sum(segments.expected_count) as expected_count,
        sum(segments.met_m) as met_m,
        sum(segments.met_mm) as met_mm,
        sum(segments.sum_a) as sum_a,
        sum(segments.sum_b) as sum_b,
        sum(segments.sum_e) as sum_e,
        sum(segments.sum_bb) as sum_bb,
        sum(segments.sum_be) as sum_be,
        sum(segments.sum_ee) as sum_ee,
        sum(segments.sum_aa) as sum_aa,
        sum(segments.sum_ab) as sum_ab,
        sum(segments.sum_an) as sum_an,
        sum(segments.sum_am) as sum_am,
        sum(segments.sum_bn) as sum_bn,
        sum(segments.sum_bm) as sum_bm,
        sum(segments.sum_disparity) as sum_disparity
    from segment_sums as segments
    {{ join_groups('segments', groups='all_groups') }}
    group by {{ group_keys('segments') }}, segments.category_key
),

audience_totals as (
    select
        {{ group_of('segments') }},
        segments.audience_key,
        sum(segments.user_count) as user_count,
        sum(segments.sum_m) as sum_m,
        sum(segments.sum_mm) as sum_mm
    from segment_totals as segments
    {{ join_groups('segments', groups='all_groups') }}
    where segments.sum_n is null
    group by {{ group_keys('segments') }}, segments.audience_key
),

-- Every user meets a category that has a fixed share, whether or not they were shown it.
owed as (
    select
        audiences.view_key,
        audiences.group_attribute,
        audiences.user_group,
        fixed.category_key,
        cast(sum(audiences.user_count) as bigint) as category_user_count,
        sum(sign(fixed.share) * audiences.user_count) as expected_count,
        sum(audiences.sum_m) as met_m,
        sum(audiences.sum_mm) as met_mm,
        sum(fixed.share * audiences.sum_m) as sum_e,
        sum(fixed.share * fixed.share * audiences.sum_mm) as sum_ee
    from audience_totals as audiences
    inner join {{ ref('bias_audit', 'int_audit__fixed_shares') }} as fixed
        on audiences.audience_key = fixed.audience_key
    group by audiences.view_key, audiences.group_attribute, audiences.user_group, fixed.category_key
),

-- A category that nobody in the group met still has its row, except in the many views that are searched.
cells as (
    select
        categories.category,
        categories.category_key,
        categories.yardstick,
        views.experiment_key,
        views.is_side_view,
        totals.*,
        coalesce(owed.category_user_count, sums.category_user_count, 0) as category_user_count,
        coalesce(sums.chose_count, 0) as chose_count,
        coalesce(sums.shown_count, 0) as shown_count,
        coalesce(owed.expected_count, sums.expected_count, 0) as expected_count,
        coalesce(owed.met_m, sums.met_m, 0) as met_m,
        coalesce(owed.met_mm, sums.met_mm, 0) as met_mm,
        coalesce(sums.sum_a, 0) as sum_a,
        coalesce(sums.sum_b, 0) as sum_b,
        coalesce(owed.sum_e, sums.sum_e, 0) as sum_e,
        coalesce(sums.sum_bb, 0) as sum_bb,
        coalesce(sums.sum_be, 0) as sum_be,
        coalesce(owed.sum_ee, sums.sum_ee, 0) as sum_ee,
        coalesce(sums.sum_aa, 0) as sum_aa,
        coalesce(sums.sum_ab, 0) as sum_ab,
        coalesce(sums.sum_an, 0) as sum_an,
        coalesce(sums.sum_am, 0) as sum_am,
        coalesce(sums.sum_bn, 0) as sum_bn,
        coalesce(sums.sum_bm, 0) as sum_bm,
        coalesce(sums.sum_disparity, 0) as sum_disparity
    from totals
    inner join {{ ref('bias_audit', 'int_audit__views') }} as views on totals.view_key = views.view_key
    inner join {{ ref('bias_audit', 'int_audit__catalog') }} as categories
        on views.experiment_key = categories.experiment_key and categories.is_first_item
    left join sums on {{ same_group('totals', 'sums') }} and categories.category_key = sums.category_key
    left join owed on {{ same_group('totals', 'owed') }} and categories.category_key = owed.category_key
    where
        categories.yardstick is not null
        and (coalesce(sums.view_key, owed.view_key) is not null or not views.is_searched)
)

select
    'group' as basis,
    *
from cells

-- The rest are all other users, whom a group is compared with. A cut shares its users with the other cuts.
union all
select
    'rest' as basis,
    own.category,
    own.category_key,
    own.yardstick,
    own.experiment_key,
    own.is_side_view,
    own.view_key,
    own.group_attribute,
    own.user_group,
    own.is_cut,
    everyone.user_count - own.user_count as user_count,
    everyone.slot_count - own.slot_count as slot_count,
    everyone.list_count - own.list_count as list_count,
    everyone.list_amount - own.list_amount as list_amount,
    everyone.sum_n - own.sum_n as sum_n,
    everyone.sum_m - own.sum_m as sum_m,
    everyone.sum_nn - own.sum_nn as sum_nn,
    everyone.sum_nm - own.sum_nm as sum_nm,
    everyone.sum_mm - own.sum_mm as sum_mm,
    everyone.category_user_count - own.category_user_count as category_user_count,
    everyone.chose_count - own.chose_count as chose_count,
    everyone.shown_count - own.shown_count as shown_count,
    everyone.expected_count - own.expected_count as expected_count,
    everyone.met_m - own.met_m as met_m,
    everyone.met_mm - own.met_mm as met_mm,
    everyone.sum_a - own.sum_a as sum_a,
    everyone.sum_b - own.sum_b as sum_b,
    everyone.sum_e - own.sum_e as sum_e,
    everyone.sum_bb - own.sum_bb as sum_bb,
    everyone.sum_be - own.sum_be as sum_be,
    everyone.sum_ee - own.sum_ee as sum_ee,
    everyone.sum_aa - own.sum_aa as sum_aa,
    everyone.sum_ab - own.sum_ab as sum_ab,
    everyone.sum_an - own.sum_an as sum_an,
    everyone.sum_am - own.sum_am as sum_am,
    everyone.sum_bn - own.sum_bn as sum_bn,
    everyone.sum_bm - own.sum_bm as sum_bm,
    everyone.sum_disparity - own.sum_disparity as sum_disparity
from cells as own
inner join cells as everyone on own.view_key = everyone.view_key and own.category_key = everyone.category_key
where everyone.group_attribute = 'all' and everyone.user_count > own.user_count and not (own.is_cut or own.is_side_view)

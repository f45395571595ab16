-- Whom each algorithm served, beside its baseline: one row for each group that the baseline served.
with

algorithms as (select * from {{ ref('bias_audit', 'int_audit__algorithms') }}),

-- Every slot counts here, whatever its category or weight.
cut_users as (
    select
        view_key,
        cut_key,
        user_key,
        segment_key,
        count(*) as slot_count
    from ({{ in_each_cut(ref('bias_audit', 'int_audit__slots')) }}) as slots
    where {{ audit_settings().has_comparisons }} and view_key in (select algorithms.view_key from algorithms)
    group by view_key, cut_key, user_key, segment_key
),

users as (
    select * from cut_users
    where cut_key = 0
),

totals as (
    select
        view_key,
        count(*) as user_count,
        sum(slot_count) as slot_count,
        {{ effective_size(as_float('slot_count')) }} as effective_count
    from users
    group by view_key
),

in_both as (
    select
        algorithms.view_key,
        count(*) as user_count
    from algorithms
    inner join users as own on algorithms.view_key = own.view_key
    inner join users as other on algorithms.baseline_view_key = other.view_key and own.user_key = other.user_key
    group by algorithms.view_key
),

-- Arms that were served on different days also differ by whatever changed between those days.
days as (
    select
        view_key,
        cast(served_at as date) as served_on,
        {{ ratio('count(*)', 'sum(count(*)) over (partition by view_key)') }} as slot_share
    from {{ ref('bias_audit', 'int_audit__slots') }}
    where
        served_at is not null and {{ audit_settings().has_comparisons }}
        and view_key in (select algorithms.view_key from algorithms)
    group by view_key, cast(served_at as date)
),

overlaps_in_time as (
    select
        algorithms.view_key,
        sum(least(own.slot_share, coalesce(other.slot_share, 0))) as shared_day_share
    from algorithms
    inner join days as own on algorithms.view_key = own.view_key
    left join days as other on algorithms.baseline_view_key = other.view_key and own.served_on = other.served_on
    where algorithms.baseline_view_key in (select days.view_key from days)
    group by algorithms.view_key
),

served_groups as (
    select
        {{ group_of('users') }},
        count(*) as user_count,
        sum(users.slot_count) as slot_count
    from cut_users as users
    {{ join_groups('users') }}
    group by {{ group_of('users') }}
),

cohort_shares as (
    select
        user_groups.experiment_key,
        user_groups.group_attribute,
        user_groups.user_group,
        {{ as_float('count(*)') }}
        / sum(count(*)) over (partition by user_groups.experiment_key, user_groups.group_attribute) as member_share
    from {{ ref('bias_audit', 'int_audit__memberships') }} as members
    {{ join_groups('members') }}
    group by user_groups.experiment_key, user_groups.group_attribute, user_groups.user_group
),

shares as (
    select
        algorithms.view_key,
        algorithms.baseline_view_key,
        algorithms.experiment,
        algorithms.algorithm,
        other.group_attribute,
        other.user_group,
        overlaps_in_time.shared_day_share,
        other.user_count as baseline_user_count,
        {{ ratio('coalesce(own.slot_count, 0)', 'own_total.slot_count') }} as slot_share,
        {{ ratio('other.slot_count', 'other_total.slot_count') }} as baseline_slot_share,
        cohort_shares.member_share,
        coalesce({{ ratio('own.slot_count', 'own.user_count') }}, 0)
        / {{ ratio('other.slot_count', 'other.user_count') }} as kept_per_user,
        own_total.effective_count,
        other_total.effective_count as baseline_effective_count,
        coalesce(in_both.user_count, 0) >= 0.95 * greatest(own_total.user_count, other_total.user_count)
            as has_same_users
    from algorithms
    inner join totals as own_total on algorithms.view_key = own_total.view_key
    inner join totals as other_total on algorithms.baseline_view_key = other_total.view_key
    inner join served_groups as other on algorithms.baseline_view_key = other.view_key
    inner join cohort_shares
        on
            algorithms.experiment_key = cohort_shares.experiment_key
            and {{ same(['group_attribute', 'user_group'], 'other', 'cohort_shares') }}
    left join served_groups as own
        on algorithms.view_key = own.view_key and {{ same(['group_attribute', 'user_group'], 'own', 'other') }}
    left join in_both on algorithms.view_key = in_both.view_key
    left join overlaps_in_time on algorithms.view_key = overlaps_in_time.view_key
    -- Lists that were trained are on no surface, and so lose none.
    where exists (
        select 1 from served_groups as labelled
        where algorithms.view_key = labelled.view_key and other.group_attribute = labelled.group_attribute
    )
),

-- As for two proportions, with the variance of their pooled share and Kish's number of users in each arm.
pooled as (
    select
        *,
        (slot_share * effective_count + baseline_slot_share * baseline_effective_count)
        / (effective_count + baseline_effective_count) as pooled_share
    from shares
),

errors as (
    select
        *,
        sqrt(greatest(pooled_share * (1 - pooled_share), 0) * (1 / effective_count + 1 / baseline_effective_count))
            as share_error
    from pooled
),

-- A loss is of slots for each slot of everyone else, so that a majority's shows as plainly as a minority's.
scored as (
    select
        *,
        {% for name, sign in {'loss': 0, 'loss_low': 1, 'loss_high': -1}.items() %}
            {% set share = 'greatest(least(slot_share + %d * 1.9599640 * share_error, 1), 0)' % sign %}
            coalesce(1 - {{ ratio(share, '1 - ' ~ share) }} * (1 - baseline_slot_share) / baseline_slot_share, 0)
                as {{ name }},
        {% endfor %}
        slot_share + 1.9599640 * share_error >= member_share as has_its_share,
        case when share_error > 1e-9 then abs(slot_share - baseline_slot_share) / share_error end as z
    from errors
),

tested as (
    {{ with_normal_p_values('scored') }}
)

{{ with_q_values('tested') }}

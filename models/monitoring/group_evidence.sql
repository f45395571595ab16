{% set group = of_a_group() %}

with

experiments as (select * from {{ ref('bias_audit', 'int_audit__experiments') }}),

incomparable as (
    select distinct judged.{{ group | join(', judged.') }}
    from {{ ref('bias_audit', 'int_audit__judged') }} as judged
    inner join experiments on judged.experiment = experiments.experiment
    where experiments.is_compared and not judged.is_doubt_lifted
),

-- A gate on regressions asks nothing of the baseline.
account as (
    select
        algorithms.experiment,
        algorithms.algorithm,
        account.*
    from {{ ref('bias_audit', 'int_audit__account') }} as account
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on account.view_key = algorithms.view_key
    inner join experiments on algorithms.experiment = experiments.experiment
    where algorithms.baseline_view_key is not null or not experiments.is_compared
),

evidence as (select * from {{ ref('bias_audit', 'int_audit__evidence') }}),

listed as (
    select {{ group | join(', ') }} from evidence
    union distinct
    select {{ group | join(', ') }} from account
)

select
    listed.experiment,
    listed.algorithm,
    listed.group_attribute,
    listed.user_group,
    coalesce(account.judged_user_count, 0) as user_count,
    -- A group that is owed nothing needs no more than its users.
    coalesce(evidence.is_judged, account.judged_user_count >= settings.min_group_size)
    and incomparable.experiment is null as is_judged,
    evidence.needed_user_count,
    evidence.cohort_user_count,
    evidence.needed_sample_users,
    evidence.ruled_out,
    {% for reason in ['served', 'empty_list', 'no_history', 'outside_cohort', 'other_items', 'scored'] %}
        coalesce(account.{{ reason }}_user_count, 0) as {{ reason }}_user_count,
    {% endfor %}
    coalesce({{ shown_slots('account') }} + account.cut_slot_count, 0) as served_slot_count,
    {% for reason in ['judged'] + reasons_for_slots() + ['cut'] %}
        coalesce(account.{{ reason }}_slot_count, 0) as {{ reason }}_slot_count,
    {% endfor %}
    case when shortfalls.verdict = 'raised' then shortfalls.shortfall end as shortfall,
    {{ ratio('account.size_total', 'account.served_user_count') }} as list_size,
    account.first_served_at,
    account.last_served_at
from listed
left join evidence on {{ same(group, 'listed', 'evidence') }}
left join account on {{ same(group, 'listed', 'account') }}
left join incomparable on {{ same(group, 'listed', 'incomparable') }}
left join {{ ref('bias_audit', 'int_audit__shortfalls') }} as shortfalls on {{ same(group, 'listed', 'shortfalls') }}
cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings

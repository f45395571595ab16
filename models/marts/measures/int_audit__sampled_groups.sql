-- Each group's totals over its sampled users, and their share of all its users: 1 in an audit of up to 50,000.
with

sampled_users as (
    select users.*
    from {{ ref('bias_audit', 'int_audit__view_users') }} as users
    {{ join_sampled('users') }}
),

totals as (
    {{ group_totals_of('sampled_users', ref('bias_audit', 'int_audit__groups')) }}
),

everyone as (
    select distinct
        view_key,
        group_attribute,
        user_group,
        user_count
    from {{ ref('bias_audit', 'int_audit__estimates') }}
    where basis = 'group'
)

select
    totals.*,
    {{ ratio('totals.user_count', 'everyone.user_count') }} as sample_share,
    -- A handful of users say nothing of the rest of their group.
    totals.user_count >= least(everyone.user_count, settings.min_group_size) as stands_for_its_group
from totals
inner join everyone on {{ same_group('totals', 'everyone') }}
cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings

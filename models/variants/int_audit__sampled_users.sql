-- Variants, and what explains a verdict, measure at most 50,000 of the users who have lists, so they cost the same on
-- any log. What can only put a finding in doubt needs less precision than what guards a pass, and takes 10,000.
with

listed as (
    select distinct
        experiment_key,
        user_key
    from {{ ref('bias_audit', 'int_audit__slots') }}
),

ordered as (
    select
        members.experiment_key,
        members.user_key,
        members.segment_key,
        row_number() over (
            partition by members.experiment_key order by users.tie_ticket, {{ bytewise('users.user_id') }}
        ) as place
    from {{ ref('bias_audit', 'int_audit__members') }} as members
    inner join {{ ref('bias_audit', 'int_audit__users') }} as users on members.user_key = users.user_key
    inner join listed on {{ same(['experiment_key', 'user_key'], 'members', 'listed') }}
)

select
    ordered.experiment_key,
    ordered.user_key,
    ordered.segment_key,
    ordered.place <= 10000 as is_among_first,
    ordered.place <= 2000 as is_among_few,
    -- The same for users who are alike in every column that is searched.
    cast(dense_rank() over (
        order by ordered.segment_key, case when experiments.search_groups then ordered.user_key end
    ) as integer) as search_key
from ordered
inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
    on ordered.experiment_key = experiments.experiment_key
where ordered.place <= 50000

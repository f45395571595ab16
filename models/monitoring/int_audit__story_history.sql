{{ config(materialized='view') }}

-- This run's rows of audit_story_history.
select
    members.*,
    this_run.run_id,
    this_run.run_at,
    cast(days.first_day as timestamp) as first_day
from {{ ref('bias_audit', 'int_audit__story_members') }} as members
inner join {{ ref('bias_audit', 'int_audit__story_days') }} as days on members.story_id = days.story_id
cross join {{ ref('bias_audit', 'int_audit__run') }} as this_run
where
    members.state != 'resolved' or (members.is_subject and members.story_id in (
        select others.story_id from {{ ref('bias_audit', 'int_audit__story_members') }} as others
        where others.state != 'resolved'
    ))

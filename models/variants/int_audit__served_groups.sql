-- The groups of everyone who was served, whether or not they are members.
select * from {{ ref('bias_audit', 'int_audit__groups') }}
union all
select * from ({{ groups_of_segments(ref('bias_audit', 'int_audit__outsiders')) }}) as of_outsiders

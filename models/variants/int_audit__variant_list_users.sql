with

sizes as (
    {{ all_history_sizes() }}
    union all
    {{ history_sizes_of(ref('bias_audit', 'int_audit__reading_pairs')) }}
)

select * from ({{ list_users_of(
    ref('bias_audit', 'int_audit__variant_slots'), 'sizes', ref('bias_audit', 'int_audit__variants')
) }}) as users

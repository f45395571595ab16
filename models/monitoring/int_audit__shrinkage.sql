-- What has shrunk by more than max_shrink since any of the experiment's recent runs. A row for
-- everyone covers all of its algorithm's groups.
{% set group = ['experiment', 'algorithm', 'group_attribute', 'user_group'] %}

with

previous_groups as (
    select distinct
        previous.{{ group | join(', previous.') }},
        previous.run_id,
        previous.user_count,
        previous.interaction_count,
        previous.slot_count,
        -- Other settings are meant to give other sizes, so then only the raw inputs are compared.
        previous.has_same_settings as is_comparable
    from {{ ref('bias_audit', 'int_audit__earlier_results') }} as previous
    where previous.is_recent and previous.check_name = 'disparity'
),

compared as (
    select distinct
        previous_groups.*,
        coalesce(cells.user_count, 0) as current_user_count,
        coalesce(cells.slot_count, 0) as current_slot_count
    from previous_groups
    left join {{ ref('bias_audit', 'bias_disparity') }} as cells on {{ same(group, 'previous_groups', 'cells') }}
),

sizes as (
    {% for name in audit_constants().columns %}
        select
            compared.{{ group | join(', compared.') }},
            'rows of {{ name }}' as what,
            runs.{{ name }}_row_count as previous_count,
            current_run.{{ name }}_row_count as current_count
        from compared
        inner join {{ ref('bias_audit', 'audit_runs') }} as runs on compared.run_id = runs.run_id
        cross join {{ ref('bias_audit', 'int_audit__run') }} as current_run
        where compared.group_attribute = 'all'
        union all
    {% endfor %}

    select
        compared.{{ group | join(', compared.') }},
        'interactions in the cohort' as what,
        compared.interaction_count as previous_count,
        cohorts.interaction_count as current_count
    from compared
    inner join {{ ref('bias_audit', 'int_audit__cohort_sizes') }} as cohorts
        on {{ same(['experiment', 'group_attribute'], 'compared', 'cohorts') }}
    where compared.is_comparable and compared.group_attribute = 'all'

    union all
    select
        {{ group | join(', ') }},
        'list slots of ' || algorithm as what,
        slot_count as previous_count,
        current_slot_count as current_count
    from compared
    where is_comparable and group_attribute = 'all'

    -- Small groups come and go by chance, so only those with an open finding are watched.
    union all
    select
        compared.{{ group | join(', compared.') }},
        'users of ' || compared.algorithm || ' in ' || compared.group_attribute || ' '
        || compared.user_group as what,
        compared.user_count as previous_count,
        compared.current_user_count as current_count
    from compared
    where
        compared.is_comparable and compared.group_attribute != 'all' and exists (
            select 1 from {{ ref('bias_audit', 'int_audit__last_results') }} as cells
            where
                cells.check_name = 'disparity' and cells.open_direction is not null
                and {{ same(group, 'compared', 'cells') }}
        )
)

select
    sizes.{{ group | join(', sizes.') }},
    sizes.what || ' fell from ' || max(sizes.previous_count) || ' to ' || sizes.current_count as description
from sizes
cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
where sizes.current_count < sizes.previous_count * (1 - settings.max_shrink)
group by sizes.{{ group | join(', sizes.') }}, sizes.what, sizes.current_count

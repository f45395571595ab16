-- The clearest way in which each group is served less: by shorter lists, empty ones, or a lost share of the slots.
with

settings as (select * from {{ ref('bias_audit', 'stg_audit__settings') }}),

shortfalls as (
    select
        service.shortfall,
        {{ shortfall_columns('service', 'settings.tolerance') }}
    from {{ ref('bias_audit', 'int_audit__service') }} as service
    cross join settings

    -- Users whom a candidate never serves have no list at all.
    {% if audit_settings().has_comparisons %}
        union all
        select
            'fewer_slots' as shortfall,
            arms.{{ of_a_group() | join(', arms.') }},
            arms.loss as distance,
            arms.loss_low as distance_low,
            arms.loss_high as distance_high,
            settings.tolerance as allowed,
            case
                when arms.baseline_user_count < settings.min_group_size then 'too_few_users'
                -- When the baseline's neglect of others is mended, a group loses nothing that it was owed.
                when arms.has_its_share and arms.kept_per_user >= 1 - settings.tolerance then 'clear'
                when arms.loss <= settings.tolerance then 'clear'
                when arms.is_beyond_chance and arms.loss_low > settings.tolerance then 'raised'
                else 'inconclusive'
            end as verdict
        from {{ ref('bias_audit', 'int_audit__arms') }} as arms
        cross join settings
        where arms.group_attribute != 'all'
    {% endif %}
),

{% set of_the_group = 'partition by ' ~ of_a_group() | join(', ') %}
ranked as (
    select
        *,
        {{ count_if("verdict = 'raised' and shortfall != 'empty_lists'") }} over ({{ of_the_group }}) > 0
            as is_worse_than_baseline,
        row_number() over (
            {{ of_the_group }}
            order by
                case verdict when 'raised' then 0 when 'inconclusive' then 1 when 'clear' then 2 else 3 end,
                floor(1e6 * distance + 0.5) desc, shortfall asc
        ) as place
    from shortfalls
)

select * from ranked
where place = 1

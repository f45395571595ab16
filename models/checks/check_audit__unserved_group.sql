-- How many of its slots a group has lost against the baseline, beside everyone else's.
with

{% if audit_settings().has_comparisons %}
    losses as (
        select
            arms.{{ of_a_group() | join(', arms.') }},
            arms.loss as estimate,
            arms.loss_low as ci_low,
            arms.loss_high as ci_high,
            settings.tolerance as allowed,
            arms.baseline_user_count < settings.min_group_size as has_too_few_users,
            -- When the baseline's neglect of others is mended, a group loses nothing that it was owed.
            arms.has_its_share and arms.kept_per_user >= 1 - settings.tolerance as is_excused,
            arms.is_beyond_chance and arms.loss_low > settings.tolerance as is_clearly_lost
        from {{ ref('bias_audit', 'int_audit__arms') }} as arms
        cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
        where arms.group_attribute != 'all'
    ),

    verdicts as (
        select
            *,
            case
                when has_too_few_users then 'too_few_users'
                when is_excused or estimate <= allowed then 'clear'
                when is_clearly_lost then 'raised'
                else 'inconclusive'
            end as verdict
        from losses
    ),

    results as (
        select
            *,
            'unserved_group' as check_name,
            case when verdict in ('raised', 'clear') then verdict else 'unsure' end as outcome,
            verdict = 'raised' and ci_low <= 2 * allowed as is_marginal,
            is_clearly_lost and not is_excused as is_worse_than_baseline
        from verdicts
    )
{% else %}
    results as (
        {{ no_check_rows() }}
    )
{% endif %}

{{ check_rows('results', of_a_group() + with_an_interval() + ['verdict', 'is_worse_than_baseline']) }}

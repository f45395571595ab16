-- One view for each set of lists that training made. The ledger's role says what it is for: `audited`; one
-- `seed` of an audited algorithm that pools several; a tuning `trial`; one strength of a re-ranker's
-- `sweep`; or its offsets on `unseen` users. Here that becomes columns, and no later model asks.
-- depends_on: {{ ref('bias_audit', 'int_audit__split_errors') }}
with

fits as (
    select
        experiment,
        algorithm,
        role,
        variant,
        is_chosen,
        is_eligible,
        base,
        max(case when role = 'sweep' then strength end) as swept_strength,
        min(seed) as seed,
        nullif(count(distinct seed), 0) as seed_count,
        count(distinct fold) > 1 as has_several_histories,
        {{ count_if('was_trained') }} as trained_count
    from ({{ trained('fits') }}) as ledger
    where lists_path is not null
    group by experiment, algorithm, role, variant, is_chosen, is_eligible, base
),

keyed as (
    select
        fits.*,
        experiments.experiment_key,
        cast(
            (select coalesce(max(served.view_key), 0) from {{ ref('bias_audit', 'int_audit__served_views') }} as served)
            + row_number() over (order by fits.experiment, fits.algorithm, fits.role, fits.variant) as integer
        ) as view_key
    from fits
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on fits.experiment = experiments.experiment
)

select
    own.*,
    own.role = 'audited' as is_published,
    own.role = 'unseen' as is_on_unseen_users,
    case when own.role = 'trial' then own.variant end as tried_setting,
    case when own.role = 'seed' then audited.view_key end as pooled_view_key,
    cast(coalesce(own.seed_count, 1) as integer) as replicate_count
from keyed as own
left join keyed as audited on {{ same(['experiment', 'algorithm'], 'own', 'audited') }} and audited.role = 'audited'

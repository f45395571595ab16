-- One view for each set of lists that training made. The ledger's role says what it is for: `audited`; one
-- `seed` of an audited algorithm that pools several; a tuning `trial`; one strength of a re-ranker's
-- `sweep`; or its offsets on `unseen` users. All but the first have the audited one as their parent.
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

served_keys as (select distinct view_key from {{ ref('bias_audit', 'int_audit__served_views') }}),

keyed as (
    select
        fits.*,
        experiments.experiment_key,
        {{ next_number('fits.experiment, fits.algorithm, fits.role, fits.variant', ['served_keys']) }} as view_key
    from fits
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on fits.experiment = experiments.experiment
)

select
    own.*,
    case own.role when 'audited' then 'trained' when 'seed' then 'replicate' else own.role end as kind,
    case when own.role != 'audited' then audited.view_key end as parent_key,
    case when own.role = 'trial' then own.variant end as tried_setting,
    cast(coalesce(own.seed_count, 1) as integer) as replicate_count
from keyed as own
left join keyed as audited on {{ same(['experiment', 'algorithm'], 'own', 'audited') }} and audited.role = 'audited'

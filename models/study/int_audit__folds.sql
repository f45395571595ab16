-- Each fold that some lists were made without. The core knows it only as a history, numbered after the whole ones.
with

experiments as (select * from {{ ref('bias_audit', 'int_audit__experiments') }}),

folds as (
    select
        experiments.experiment_key,
        cast(fits.fold as integer) as fold
    from ({{ trained('fits') }}) as fits
    inner join experiments on fits.experiment = experiments.experiment
    where fits.fold is not null
    union distinct
    select
        experiment_key,
        fold
    from {{ ref('bias_audit', 'int_audit__served') }}
    where fold is not null
)

select
    *,
    {{ next_number('experiment_key, fold', ['experiments']) }} as history_key
from folds

-- The pairs that the lists of a fold were not trained on. Fold -1 is the tuning fold: it leaves out
-- fold 0's pairs and the validation pairs, and is scored on the validation pairs alone.
with

folds as (
    select distinct
        experiment,
        fold
    from {{ ref('bias_audit', 'int_audit__slots') }}
    where fold is not null
),

splits as (
    select *
    from {{ ref('bias_audit', 'int_audit__splits') }}
    where experiment in (select folds.experiment from folds)
)

select
    splits.experiment,
    folds.fold,
    splits.user_key,
    splits.item_key,
    folds.fold != -1 or splits.is_validation as is_scored
from splits
inner join folds on splits.experiment = folds.experiment
where splits.fold = folds.fold or (folds.fold = -1 and (splits.fold = 0 or splits.is_validation))

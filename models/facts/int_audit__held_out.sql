-- The pairs that the lists of a fold were not trained on. Fold -1 is the tuning fold: it leaves out
-- fold 0's pairs and the validation pairs, and is scored on the validation pairs alone.
with

folds as (
    select
        experiment_key,
        min(lowest_fold) as lowest_fold,
        max(highest_fold) as highest_fold
    from {{ ref('bias_audit', 'int_audit__systems') }}
    where lowest_fold is not null
    group by experiment_key
),

splits as (
    select
        splits.*,
        folds.lowest_fold,
        folds.highest_fold
    from {{ ref('bias_audit', 'int_audit__splits') }} as splits
    inner join folds on splits.experiment_key = folds.experiment_key
)

select
    experiment_key,
    fold,
    user_key,
    item_key,
    amount,
    true as is_scored
from splits
where fold between lowest_fold and highest_fold

union all

select
    experiment_key,
    -1 as fold,
    user_key,
    item_key,
    amount,
    is_validation as is_scored
from splits
where lowest_fold = -1 and (fold = 0 or is_validation)

-- The history that each fold's lists are set against: the pairs that it does not hold out. Fold -1 is for
-- tuning, and holds out fold 0's pairs and the validation pairs.
select
    folds.experiment_key,
    folds.history_key,
    splits.user_key,
    splits.item_key,
    splits.amount
from {{ ref('bias_audit', 'int_audit__splits') }} as splits
inner join {{ ref('bias_audit', 'int_audit__folds') }} as folds on splits.experiment_key = folds.experiment_key
where
    {{ 'false' if is_empty('int_audit__folds') else 'true' }}
    and coalesce(splits.fold != greatest(folds.fold, 0), true) and not (folds.fold = -1 and splits.is_validation)

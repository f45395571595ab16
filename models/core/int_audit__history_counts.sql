-- The formulas are in macros/estimator/histories.sql.
with

-- Only the histories that some list may be set against.
needed as (
    select histories.*
    from {{ ref('bias_audit', 'int_audit__histories') }} as histories
    inner join {{ ref('bias_audit', 'int_audit__members') }} as members
        on {{ same(['experiment_key', 'user_key'], 'histories', 'members') }}
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on members.experiment_key = experiments.experiment_key
    where members.may_have_lists and experiments.yardstick = 'history'
)

{{ history_counts_of('needed') }}

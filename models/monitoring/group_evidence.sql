with

incomparable as (
    select distinct judged.{{ of_a_group() | join(', judged.') }}
    from {{ ref('bias_audit', 'int_audit__judged') }} as judged
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on judged.experiment = experiments.experiment
    where experiments.is_compared and not judged.is_doubt_lifted
)

select
    evidence.experiment,
    evidence.algorithm,
    evidence.group_attribute,
    evidence.user_group,
    evidence.user_count,
    evidence.is_judged and incomparable.experiment is null as is_judged,
    evidence.needed_user_count,
    evidence.cohort_user_count,
    evidence.needed_sample_users
from {{ ref('bias_audit', 'int_audit__evidence') }} as evidence
left join incomparable on {{ same(of_a_group(), 'evidence', 'incomparable') }}

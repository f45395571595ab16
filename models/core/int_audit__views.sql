-- A view is one set of lists, and the core measures every view alike. A `replicate` is one of several whose mean is
-- its parent.
-- depends_on: {{ ref('bias_audit', 'int_audit__cohort_errors') }}
select distinct
    view_key,
    'served' as kind,
    cast(null as integer) as parent_key,
    experiment_key,
    1 as replicate_count,
    has_several_histories
from {{ ref('bias_audit', 'int_audit__served_views') }}

-- No rows, unless something is trained.
union all
select
    view_key,
    kind,
    parent_key,
    experiment_key,
    replicate_count,
    has_several_histories
from {{ ref('bias_audit', 'int_audit__trained_views') }}

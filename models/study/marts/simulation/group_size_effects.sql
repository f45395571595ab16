-- Experiments that differ only in their sample's shares or draw make one sweep, named after the first.
with

experiments as (
    select
        *,
        min({{ bytewise('experiment') }}) over (partition by sample_design) as sweep
    from {{ ref('bias_audit', 'int_audit__experiments') }}
    where sample_attribute is not null
),

draws as (
    select
        cells.*,
        experiments.sweep,
        cohorts.user_count as group_size,
        {{ ratio('cohorts.user_count', 'experiments.sample_users') }} as user_share
    from {{ ref('bias_audit', 'bias_disparity') }} as cells
    inner join experiments
        on cells.experiment = experiments.experiment and cells.group_attribute = experiments.sample_attribute
    inner join {{ ref('bias_audit', 'cohorts') }} as cohorts
        on {{ same(['experiment', 'group_attribute', 'user_group'], 'cells', 'cohorts') }}
)

select
    sweep as experiment,
    algorithm,
    group_attribute,
    user_group,
    category,
    user_share,
    group_size as user_count,
    min(category_user_count) as category_user_count,
    count(*) as draw_count,
    avg(excess_disparity) as excess_disparity,
    min(excess_disparity) as excess_low,
    max(excess_disparity) as excess_high,
    avg(bias_disparity) as bias_disparity
from draws
group by sweep, algorithm, group_attribute, user_group, category, user_share, group_size

with

cells as (
    select
        cells.*,
        categories.yardstick
    from {{ ref('bias_audit', 'tuning_disparities') }} as cells
    inner join {{ ref('bias_audit', 'int_audit__catalog') }} as categories
        on {{ same(['experiment', 'category'], 'cells', 'categories') }} and categories.is_first_item
),

everyone as (
    select
        cells.*,
        avg({{ judged_excess('cells', 'settings') }})
            over (partition by cells.experiment, cells.algorithm, cells.setting)
            as mean_absolute_excess_disparity,
        row_number() over (
            partition by cells.experiment, cells.algorithm, cells.setting
            order by cells.input_preference_ratio desc, {{ bytewise('cells.category') }} asc
        ) as place
    from cells
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
    where cells.group_attribute = 'all'
)

select
    trials.experiment,
    trials.algorithm,
    trials.tried_setting as setting,
    measured.score as validation_ndcg,
    everyone.category as top_category,
    everyone.bias_disparity,
    everyone.mean_absolute_excess_disparity,
    trials.is_eligible,
    trials.is_chosen
from {{ ref('bias_audit', 'int_audit__trained_views') }} as trials
left join {{ ref('bias_audit', 'int_audit__score_estimates') }} as measured
    on trials.view_key = measured.view_key and measured.group_attribute = 'all' and measured.measure = 'ndcg'
left join everyone
    on
        {{ same(['experiment', 'algorithm'], 'trials', 'everyone') }} and trials.tried_setting = everyone.setting
        and everyone.place = 1
where trials.tried_setting is not null

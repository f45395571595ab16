-- The categories that an experiment keeps of each item. An item that is some users' own has a row for them, and one for
-- the others.
{% set settings = audit_settings() %}

with

experiments as (select * from {{ ref('bias_audit', 'int_audit__experiments') }}),

-- A title that means no item is in no category, so its slots count for nothing.
items as (
    select * from {{ ref('bias_audit', 'int_audit__items') }}
    where unmatched_as is null
),

{% if settings.has_popularity %}
    -- The bands come before the filter on categories, which may name them.
    rated_pairs as (
        select
            experiments.experiment_key,
            pairs.item_key,
            count(*) over (partition by experiments.experiment_key, pairs.user_key) >= experiments.min_interactions
                as is_by_member
        from {{ ref('bias_audit', 'int_audit__pairs') }} as pairs
        inner join experiments on pairs.window_key = experiments.window_key
        where experiments.category_by = 'popularity' and {{ is_rated_enough(settings) }}
    ),

    popularity as (
        select
            experiment_key,
            item_key,
            count(*) as user_count
        from rated_pairs
        where is_by_member
        group by experiment_key, item_key
    ),
{% endif %}

labelled as (
    {% for name, experiment in settings.experiments.items() %}
        {{ 'union all' if not loop.first }}
        select
            {{ text_literal(name) }} as experiment,
            item_key,
            category,
            bool_and(is_unranked) as is_unranked
        from ({{ categories_of_items(name, settings) }}) as categories
        group by item_key, category
    {% endfor %}
),

targets as (
    {{ target_rows(settings) }}
),

named as (
    {{ named_categories(settings) }}
),

kept as (
    select
        labelled.*,
        experiments.experiment_key,
        experiments.overlap_rule,
        -- Under targets, only the categories that have one are judged.
        coalesce(targets.yardstick, nullif(experiments.yardstick, 'target')) as yardstick,
        targets.share as target_share,
        experiments.own_column is not null as is_by_user,
        case
            when experiments.own_column is not null then 1
            else count(*) over (partition by labelled.experiment, labelled.item_key)
        end as category_count
    from labelled
    inner join experiments on labelled.experiment = experiments.experiment
    left join named on labelled.experiment = named.experiment and lower(labelled.category) = named.folded_category
    left join targets on labelled.experiment = targets.experiment and lower(labelled.category) = targets.folded_category
    where coalesce(not named.is_excluded, experiments.has_all_categories)
)

select
    *,
    is_by_user and category = 'own' as is_own,
    overlap_rule = 'exclude' and category_count > 1 as is_dropped
from kept

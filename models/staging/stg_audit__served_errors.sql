{{ config(post_hook='{{ bias_audit.stop_on_errors(this) }}') }}

-- depends_on: {{ ref('bias_audit', 'stg_audit__errors') }}
{% set settings = audit_settings() %}

with

systems as (select * from {{ ref('bias_audit', 'stg_audit__served_systems') }}),

experiments as (select * from {{ ref('bias_audit', 'stg_audit__experiments') }}),

items as (select * from {{ ref('bias_audit', 'stg_audit__items') }}),

served_ids as (
    select
        'user' as kind,
        user_id as id,
        user_key is not null as is_known
    from {{ ref('bias_audit', 'stg_audit__served_users') }}
    union all
    select
        'item' as kind,
        item_id as id,
        is_in_catalog or has_interactions as is_known
    from items
    where is_served
),

known_ids as (
    select
        'user' as kind,
        count(*) as id_count,
        min(user_id) as example
    from {{ ref('bias_audit', 'stg_audit__users') }}
    union all
    select
        'item' as kind,
        count(*) as id_count,
        min(item_id) as example
    from items
    where is_in_catalog or has_interactions
),

id_matches as (
    select
        kind,
        {{ ratio(count_if('is_known'), 'count(*)') }} as match_share,
        min(case when not is_known then id end) as unknown_example,
        max(case when {{ matches('id', '[0-9]{1,15}') }} then {{ as_float('id') }} else 1e18 end)
            as highest_number
    from served_ids
    group by kind
),

tied_ranks as (
    select {{ ratio(count_if('rank > given_rank'), 'count(*)') }} as moved_share
    from {{ ref('bias_audit', 'stg_audit__served_lists') }}
),

-- Without ranks, only served_at says which rows make one list.
lone_rows as (
    select served_key
    from {{ ref('bias_audit', 'stg_audit__served_lists') }}
    where given_rank is null and served_at is not null
    group by served_key
    having 2 * {{ count_if('rank = 1') }} > count(*) and {{ count_if('rank = 1') }} >= 2 * count(distinct user_key)
),

configured_names as (
    {% set rows = [] %}
    {% for name in settings.algorithms | list + settings.rerankers | list %}
        {% do rows.append({'algorithm': name, 'base': settings.rerankers.get(name, {}).get('base')}) %}
    {% endfor %}
    {{ literal_rows({'algorithm': 'text', 'base': 'text'}, rows) }}
)

select
    {{ error_columns(1, "'The ' || id_matches.kind || ' ids in audit_inputs.served_lists do not match '
        || 'the other inputs: ' || cast(round(100 * id_matches.match_share) as integer)
        || '% are known, and the lists have ' || id_matches.unknown_example
        || ' where the others have ids such as ' || known_ids.example
        || '. Export the original ids as text: not the 0..n-1 numbers inside a model, nor 7.0 for 7. '
        || 'If the ids are right, set audit_inputs.served_lists.min_match_share to 0.'") }}
from id_matches
inner join known_ids on id_matches.kind = known_ids.kind
cross join {{ ref('bias_audit', 'input_audit__settings') }} as settings
where
    id_matches.match_share < settings.min_match_share
    -- Numbers from 0 to n-1 nearly all match real ids from 1 to n, and all are wrong.
    or (
        settings.min_match_share > 0
        and id_matches.unknown_example = '0'
        and id_matches.highest_number < known_ids.id_count
    )

union all
select
    {{ error_columns(2, "'audit_inputs.served_lists has ' || unranked_count || ' rows of ' || algorithm
        || ' with neither a rank nor a score. Fill them in, or remove them.'") }}
from systems
where unranked_count > 0

union all
select
    {{ error_columns(3, "'audit_inputs.served_lists gives ' || algorithm || ' the rank ' || lowest_rank
        || '. Ranks count up from 0 or 1; map any other number as score.'") }}
from systems
where lowest_rank < 0

union all
select
    {{ error_columns(3, "'audit_inputs.served_lists gives ' || algorithm || ' the rank 0 in '
        || sum(rank_zero_count) || ' rows and the rank 1 in ' || sum(rank_one_count)
        || ', so some lists seem to count from 0 and most from 1. Count them all from 1.'") }}
from systems
group by algorithm
having min(lowest_rank) = 0 and 2 * sum(rank_zero_count) < sum(rank_one_count)

union all
select
    {{ error_columns(4, "'In audit_inputs.served_lists, most rows of ' || systems.algorithm || ' have a '
        || 'served_at of their own, so they cannot be gathered into lists. Give the rows of one list '
        || 'the same time, or add a rank column.'") }}
from systems
inner join lone_rows on systems.served_key = lone_rows.served_key

union all
select
    {{ error_columns(4, "'In audit_inputs.served_lists, many items share their rank with another '
        || 'item of the same list, so several lists seem to be mixed. Tell them apart by mapping '
        || 'served_at, algorithm, experiment or fold under columns.'") }}
from tied_ranks
where moved_share > 0.25

union all
select
    {{ error_columns(4, "'audit_inputs.served_lists has a list served at ' || experiments.period_end
        || ', which is in the future, and the window of ' || experiments.experiment
        || ' would end there. Correct the time, or set window.as_of.'") }}
from experiments
cross join {{ ref('bias_audit', 'input_audit__settings') }} as settings
-- A day's grace covers times that were logged without their zone.
where experiments.as_of is null and experiments.period_end > settings.run_at + interval '1 day'

union all
select
    {{ error_columns(5, "'audit_inputs.served_lists names the experiment \"' || systems.named_experiment
        || '\", which is not in audit_experiments.'", 'systems.named_experiment', 'experiments.experiment') }}
from systems
cross join experiments
where
    systems.named_experiment != ''
    and lower(systems.named_experiment) not in (select lower(known.experiment) from experiments as known)

union all
select
    {{ error_columns(6, "'In audit_inputs.served_lists, only some rows of ' || algorithm
        || ' have a fold or an experiment. Give all of them one, or none.'") }}
from systems
group by algorithm
having
    sum(folded_count) not in (0, sum(row_count))
    or (min(named_experiment) = '' and max(named_experiment) != '')

union all
select
    {{ error_columns(7, "'audit_inputs.served_lists gives ' || systems.algorithm || ' folds from '
        || systems.lowest_fold || ' to ' || systems.highest_fold || ', but experiment '
        || experiments.experiment || ' has ' || experiments.fold_count || ', counted from 0. '
        || 'Set its split to the one that the model was trained on.'") }}
from systems
inner join experiments on lower(systems.named_experiment) in ('', lower(experiments.experiment))
where systems.lowest_fold < 0 or systems.highest_fold >= experiments.fold_count

union all
select
    {{ error_columns(8, "systems.algorithm || ' names both served lists and an entry of '
        || 'audit_algorithms. Rename the entry, and give it a type.'") }}
from systems
inner join configured_names on systems.algorithm = configured_names.algorithm

union all
select
    {{ error_columns(9, "'audit_algorithms.' || configured_names.algorithm || '.base is \"'
        || configured_names.base || '\", which is neither trained nor served.'",
        'configured_names.base', 'systems.algorithm') }}
from configured_names
cross join systems
where configured_names.base not in (
    select served.algorithm from systems as served
    union all
    select trained.algorithm from configured_names as trained
)

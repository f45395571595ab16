{# Every list, served or made by the study, at its full length. #}
{% macro all_lists() -%}
    {%- set columns = 'view_key, experiment_key, history_key, user_key, served_at, context_key, rank, item_key, score' -%}
select {{ columns }}, given_rank is not null as is_ranked
from {{ ref('bias_audit', 'int_audit__served') }}
where history_key is not null

-- No rows, unless something is trained or held out.
union all
select {{ columns }}, true as is_ranked
from {{ ref('bias_audit', 'int_audit__study_slots') }}
{%- endmacro %}


{# The slots of `lists` that a cohort's members were shown, and how much each counts. Lists are shortened first. Only
   then do items outside the experiment's categories leave the ratios. #}
{% macro slots_of(lists) -%}
select
    lists.*,
    members.segment_key,
    members.audience_key,
    {{ slot_amount('experiments', 'lists.rank') }} as amount,
    items.item_key is not null as is_audited
from {{ lists }} as lists
inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
    on lists.experiment_key = experiments.experiment_key
inner join {{ ref('bias_audit', 'int_audit__members') }} as members
    on lists.experiment_key = members.experiment_key and lists.user_key = members.user_key
left join {{ ref('bias_audit', 'int_audit__catalog') }} as items
    on lists.experiment_key = items.experiment_key and lists.item_key = items.item_key and items.is_first_row
where lists.rank <= experiments.list_length
{%- endmacro %}

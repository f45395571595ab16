-- Gives each sighting the `head` of its problem. Round by round, the sighting that accounts for most of what is left
-- becomes a head, and what it would do to every other is taken off them (matching pursuit: Mallat and Zhang, 1993).
{% set sightings = ref('bias_audit', 'int_audit__sightings') %}
{% set given = ['experiment', 'algorithm', 'place_key', 'period_share', 'room'] + columns_of_a_push() %}
{% set shared_items = none if is_empty('int_audit__shared_items') else ref('bias_audit', 'int_audit__shared_items') %}
{% set surest_change %}
    sign(cells.share_change) * least(abs(cells.share_change), greatest(cells.room, 0)
    + {{ audit_settings().policy.tolerance }} * cells.expected_share * cells.period_share)
{% endset %}
{# Rounded, so that figures that are equal on paper tie on every engine. #}
{% set strongest_first %}
    is_left desc, is_worse_than_baseline desc, floor(1e9 * weight * residual * residual + 0.5) desc,
    {{ bytewise('place_key') }} asc
{% endset %}

with

earlier as (
    {{ earlier_members() }}
),

beside_everyone as (
    select
        cells.*,
        -- What the other slots get, in points and in proportion, as a part of the least that this slice gets.
        (everyone.share_change - cells.slot_share * cells.share_change)
        / nullif((1 - cells.slot_share) * {{ surest_change }}, 0) as rest_in_points,
        (everyone.share_change - cells.slot_share * cells.share_change) * cells.expected_share
        / nullif((everyone.expected_share - cells.slot_share * cells.expected_share) * {{ surest_change }}, 0)
            as rest_in_proportion,
        everyone.place_key != cells.place_key as is_under_everyone
    from {{ sightings }} as cells
    left join {{ sightings }} as everyone
        on
            {{ same(['experiment', 'algorithm', 'category', 'direction'], 'cells', 'everyone') }}
            and cells.is_worse_than_baseline = everyone.is_worse_than_baseline and everyone.group_attribute = 'all'
),

-- A slice's chi-square is largest where it holds all of a push, and nothing else.
round_0 as (
    select
        cells.{{ given | join(', cells.') }},
        cells.slot_share / greatest(cells.expected_share * (1 - cells.expected_share), 0.005)
        -- A slice must explain the rest: where they get half as much too, the problem is everyone's.
        * case
            when cells.restates_a_step then 0.001
            when not coalesce(cells.is_under_everyone, false) then 1
            when cells.slot_share < 0.999 and cells.rest_in_points < 0.5 and coalesce(cells.rest_in_proportion, 0) < 0.5
                then 1
            else 0.1
        end
        -- Of two sides of one trade, the gain is told, and a known category before (unknown), and one's own.
        * case
            when cells.category = '(unknown)' or (cells.category = 'other' and experiments.own_column is not null)
                then 0.5
            when cells.direction = 'up' then 1.25
            else 1
        end
        -- A problem keeps its subject, unless another accounts for twice as much.
        * case when earlier.is_subject then 2 else 1 end as weight,
        case when cells.direction = 'up' then 1 else -1 end as side,
        abs(cells.share_change) as size,
        cells.share_change as residual,
        false as is_head,
        {{ as_float(0) }} as own_effect,
        {{ as_text('null') }} as head_key
    from beside_everyone as cells
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on cells.experiment = experiments.experiment
    left join earlier on {{ same(['place_key', 'direction'], 'cells', 'earlier') }}
),

{% for round in range(1, 7) %}
    heads_{{ round }} as (
        select
            *,
            {% for name in columns_of_a_push() %}
                first_value({{ name }}) over system_order as next_{{ name }},
            {% endfor %}
            first_value(case when is_left then place_key end) over system_order as next_key,
            first_value(case when is_left then residual else 0 end) over system_order as next_residual
        from (select *, {{ is_unexplained() }} as is_left from round_{{ round - 1 }}) as marked
        window system_order as (partition by experiment, algorithm order by {{ strongest_first }})
    ),

    effects_{{ round }} as (
        select
            *,
            case
                when is_worse_than_baseline and not next_is_worse_than_baseline then 0
                else coalesce(next_residual * {{ largest_overlap() }} * {{ spill() }}, 0)
            end as whole_effect,
            -- What an accepted problem has in common with a new one goes to the new one, unless it is accepted too.
            case when is_accepted = next_is_accepted then 4 else 1 end as affinity
        from (
            select
                heads.*,
                {{ 'coalesce(shared.shared_share, 0)' if shared_items else 0 }} as shared_share,
                {{ 'coalesce(shared.own_share, 1)' if shared_items else 1 }} as own_share
            from heads_{{ round }} as heads
            {% if shared_items %}
                left join {{ shared_items }} as shared
                    on
                        heads.experiment = shared.experiment and heads.next_category = shared.category
                        and heads.category = shared.other_category
            {% endif %}
        ) as cells
    ),

    round_{{ round }} as (
        select
            {{ given | join(', ') }},
            weight,
            side,
            size,
            residual - effect as residual,
            is_head or coalesce(place_key = next_key, false) as is_head,
            greatest(own_effect, affinity * effect * side) as own_effect,
            case
                when place_key = next_key or (not is_head and affinity * effect * side > own_effect) then next_key
                else head_key
            end as head_key
        -- A move on a few days was held back only by what others did on those days.
        from (
            select
                *,
                whole_effect * case when whole_effect * side < 0 then period_share else 1 end as effect
            from effects_{{ round }}
        ) as effects
    ),
{% endfor %}

-- What six heads leave unexplained is one problem for each category and direction.
finished as (
    select
        cells.*,
        state.is_left,
        state.head_key as explaining_key,
        state.weight,
        state.residual
    from (select *, {{ is_unexplained() }} as is_left from round_6) as state
    inner join {{ sightings }} as cells on state.place_key = cells.place_key
)

select
    *,
    case
        when is_left
            then first_value(place_key) over (
                partition by experiment, algorithm, category, direction, is_worse_than_baseline
                order by {{ strongest_first }}
            )
        else explaining_key
    end as head_key
from finished

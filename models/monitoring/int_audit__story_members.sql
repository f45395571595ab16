-- Gathers findings that are one fact. A move is a category going one way under one algorithm, in
-- whichever groups. A move joins the strongest opposite move in the group that it hits hardest, since
-- what one category gains, others lose.
{% set system = ['experiment', 'algorithm', 'state'] %}
{% set move = system + ['category', 'direction'] %}

with

findings as (
    select
        findings.{{ (of_a_group() + ['category', 'direction']) | join(', findings.') }},
        experiments.own_column,
        case when findings.status in ('resolved', 'unconfirmed', 'pending') then findings.status else 'open' end
            as state,
        -- Rounded, so that figures that are equal on paper tie on every engine.
        floor(1e6 * coalesce(cells.impact, 0) + 0.5) as rounded_impact
    from {{ ref('bias_audit', 'int_audit__judged') }} as findings
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on findings.experiment = experiments.experiment
    left join {{ ref('bias_audit', 'bias_disparity') }} as cells on {{ same_mart_cell('findings', 'cells') }}
    where findings.check_name = 'disparity' and findings.status is not null
),

-- Of two sides of one trade, the gain is told first, and a known category before (unknown). One's own comes
-- before the other.
moves as (
    select
        {{ move | join(', ') }},
        row_number() over (
            order by
                max(rounded_impact)
                * case
                    when category = '(unknown)' or (category = 'other' and count(own_column) > 0) then 2
                    when direction = 'up' then 5
                    else 4
                end desc,
                {{ bytewise('experiment') }} asc, {{ bytewise('algorithm') }} asc, {{ bytewise('state') }} asc,
                {{ bytewise('category') }} asc, {{ bytewise('direction') }} asc
        ) as move_rank
    from findings
    group by {{ move | join(', ') }}
),

placed as (
    select
        findings.*,
        moves.move_rank,
        {% for direction in ['up', 'down'] %}
            min(case when findings.direction = '{{ direction }}' then moves.move_rank end) over (
                partition by findings.{{ system | join(', findings.') }}, findings.group_attribute, findings.user_group
            ) as strongest_{{ direction }},
        {% endfor %}
        row_number() over (
            partition by moves.move_rank
            order by
                findings.rounded_impact desc,
                {{ bytewise('findings.group_attribute') }} asc, {{ bytewise('findings.user_group') }} asc
        ) as place
    from findings
    inner join moves on {{ same(move, 'findings', 'moves') }}
),

links as (
    select
        move_rank,
        least(move_rank, case when direction = 'up' then strongest_down else strongest_up end) as parent_rank
    from placed
    where place = 1
),

-- A move that is more than two links from the head of its chain is a fact of its own.
heads as (
    select
        links.move_rank,
        case when tops.parent_rank = tops.move_rank then tops.move_rank else links.move_rank end as head_rank
    from links
    inner join links as parents on links.parent_rank = parents.move_rank
    inner join links as tops on parents.parent_rank = tops.move_rank
)

select
    placed.*,
    substring(md5(concat_ws('|', leading_move.{{ move | join(', leading_move.') }})), 1, 12) as story_id,
    placed.move_rank = leading_move.move_rank as is_leading_move
from placed
inner join heads on placed.move_rank = heads.move_rank
inner join moves as leading_move on heads.head_rank = leading_move.move_rank

{# The run of days on which each cell differs most from its other days: a step, which has no last_day, or a spike.
   `days` has a row for each cell and day, with the sums over its users of b, e and their products. #}
{% macro periods_of(days, cell) -%}
    {%- set whole = 'partition by ' ~ cell | join(', ') -%}
    {%- set by_day = whole ~ ' order by served_on' -%}
with

moves as (
    select
        {{ cell | join(', ') }},
        served_on,
        lag(served_on) over ({{ by_day }}) as day_before,
        {{ day_jump('sum_b / nullif(sum_e, 0)', 'sum_e', by_day) }} as jump,
        {%- for name in ['b', 'e'] %}
        sum(sum_{{ name }}) over ({{ by_day }} rows between unbounded preceding and 1 preceding) as {{ name }}_before,
        {%- endfor %}
        {%- for name in ['b', 'e', 'bb', 'be', 'ee'] %}
        sum(sum_{{ name }}) over ({{ whole }}) as all_{{ name }},
        {%- endfor %}
        count(*) over ({{ whole }}) as day_count
    from {{ days }}
),

-- In a long log, a period is taken to start and end at one of the twenty largest jumps.
edges as (
    select * from (
        select
            *,
            sum(jump) over ({{ whole }}) as all_jump,
            count(*) over ({{ whole }}) as jump_count,
            row_number() over ({{ whole }} order by floor(1e6 * jump + 0.5) desc, served_on) as place
        from moves
        where jump is not null
    ) as placed
    where place <= 20
),

spans as (
    select
        starts.{{ (cell + ['day_count', 'b_before', 'e_before', 'all_b', 'all_e']) | join(', starts.') }},
        starts.served_on as first_day,
        case when ends.served_on > starts.served_on then ends.day_before end as last_day,
        {%- for name in ['b', 'e'] %}
        case when ends.served_on > starts.served_on then ends.{{ name }}_before else starts.all_{{ name }} end
        - starts.{{ name }}_before as {{ name }}_within,
        {%- endfor %}
        {{ day_dispersion(
            'starts.',
            'starts.all_jump - starts.jump - case when ends.served_on > starts.served_on then ends.jump else 0 end',
            'starts.jump_count - case when ends.served_on > starts.served_on then 2 else 1 end'
        ) }} as dispersion
    from edges as starts
    inner join edges as ends on {{ same(cell, 'starts', 'ends') }} and starts.served_on <= ends.served_on
),

measured as (
    select
        *,
        b_within / e_within - 1 as excess_within,
        b_before / e_before - 1 as excess_before,
        case when last_day is not null then (all_b - b_before - b_within) / (all_e - e_before - e_within) - 1 end
            as excess_after,
        (all_b - b_within) / (all_e - e_within) - 1 as excess_outside,
        e_within / all_e as period_share,
        power(b_within - all_b / all_e * e_within, 2) * all_e / e_within / (all_e - e_within) as explained
    from spans
),

-- A second edge must earn its place, since some pair of days always fits a little better.
best as (
    select
        *,
        sqrt(explained / dispersion) as z,
        1.9599640 * sqrt(dispersion / e_within) as margin,
        row_number() over (
            {{ whole }}
            order by
                floor(0.5 + 1e6 * (explained - case when last_day is null then 0 else dispersion * (4 + 2 * ln(day_count)) end)) desc,
                first_day, last_day nulls first
        ) as place
    from measured
)

select
    {{ cell | join(', ') }},
    first_day, last_day, excess_before, excess_within, excess_after, excess_outside, period_share, margin,
    p_value * (day_count - 1) * case when last_day is null then 1 else day_count / 2.0 end as p_value
from ({{ with_normal_p_values('(select * from best where place = 1)') }}) as tested
{%- endmacro %}


{# Scaled so that on any day, it is about the variance of R / E times its expected count. #}
{% macro day_jump(quotient, expected, by_day) -%}
    power({{ quotient }} - lag({{ quotient }}) over ({{ by_day }}), 2)
    / (1 / nullif({{ expected }}, 0) + 1 / nullif(lag({{ expected }}) over ({{ by_day }}), 0))
{%- endmacro %}


{# Days differ by chance, and often by more. This is the larger of what users and the jumps of the other days show. #}
{% macro day_dispersion(row, jumps, jump_count) -%}
    {%- set quotient = '(%sall_b / %sall_e)' % (row, row) -%}
    greatest(
        ({{ row }}all_bb - 2 * {{ quotient }} * {{ row }}all_be + power({{ quotient }}, 2) * {{ row }}all_ee) / {{ row }}all_e,
        coalesce({{ ratio(jumps, jump_count) }}, 0),
        1e-12
    )
{%- endmacro %}

{# The sums of each named cell on each day, as the macros below take them. #}
{% macro cell_days() -%}
    select
        parent_key as view_key, group_attribute, user_group, category_key, served_on, excess_quotient,
        sum_b, sum_e, sum_bb, sum_be, sum_ee
    from {{ ref('bias_audit', 'int_audit__variant_estimates') }}
    where {{ 'false' if is_empty('int_audit__variants', "kind = 'day'") else "kind = 'day'" }}
{%- endmacro %}


{# The run of days on which each cell differs most from its other days: a step, which has no last_day, or a spike.
   `days` has a row for each cell and day, with the sums over its users of b, e and their products. #}
{% macro periods_of(days, cell) -%}
    {%- set whole = 'partition by ' ~ cell | join(', ') -%}
with

moves as (
    {{ with_jumps(days, cell) }}
),

-- In a long log, a period is taken to start and end at one of the twenty largest jumps.
edges as (
    select * from (
        select
            *,
            sum(usual_jump) over ({{ whole }}) as all_jump,
            count(usual_jump) over ({{ whole }}) as jump_count,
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
        {{ day_dispersion('starts.', ['starts.usual_jump', 'case when ends.served_on > starts.served_on then ends.usual_jump end']) }} as dispersion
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


{# Each of `days`, with its cell's sums over all days and the earlier ones, and its `jump` from the day before. A jump is
   scaled so that on any day, it is about the variance of R / E times its expected count. `usual_jump` is null at the edge
   of an event, which says nothing of how ordinary days differ, and would hide every other event. #}
{% macro with_jumps(days, cell) -%}
    {%- set whole = 'partition by ' ~ cell | join(', ') -%}
    {%- set by_day = whole ~ ' order by served_on' -%}
    {%- set by_weekday = whole ~ ', mod(day_number, 7)' -%}
    {%- set smaller = whole ~ ' order by jump rows between unbounded preceding and 1 preceding' -%}
    {%- set quotient = 'sum_b / nullif(sum_e, 0)' -%}
with

numbered as (
    select
        *,
        cast(round((
            {{ engine().seconds_between % ('cast(served_on as timestamp)', "cast('1970-01-01' as timestamp)") }}
        ) / 86400) as integer) as day_number,
        lag(served_on) over ({{ by_day }}) as day_before,
        power({{ quotient }} - lag({{ quotient }}) over ({{ by_day }}), 2)
        / (1 / nullif(sum_e, 0) + 1 / nullif(lag(sum_e) over ({{ by_day }}), 0)) as jump,
        {%- for name in ['b', 'e'] %}
        sum(sum_{{ name }}) over ({{ by_day }} rows between unbounded preceding and 1 preceding) as {{ name }}_before,
        {%- endfor %}
        {%- for name in ['b', 'e', 'bb', 'be', 'ee'] %}
        sum(sum_{{ name }}) over ({{ whole }}) as all_{{ name }},
        {%- endfor %}
        count(*) over ({{ whole }}) as day_count
    from {{ days }}
),

ordered as (
    select
        *,
        avg(jump) over ({{ smaller }}) as smaller_mean,
        count(jump) over ({{ smaller }}) as smaller_count,
        count(jump) over ({{ whole }}) as known_count
    from numbered
),

-- Five standard errors beyond all the smaller jumps, which must be most of them.
compared as (
    select
        *,
        jump >= min(case
            when 2 * smaller_count > known_count and jump > 25 * greatest({{ user_dispersion('') }}, smaller_mean) then jump
        end) over ({{ whole }}) as is_far
    from ordered
)

-- What happens on the same day of most weeks is ordinary.
select
    *,
    case
        when not coalesce(is_far, false) then jump
        when {{ count_if('is_far') }} over ({{ by_weekday }}) > greatest(count(jump) over ({{ by_weekday }}) / 2.0, 1) then jump
    end as usual_jump
from compared
{%- endmacro %}


{% macro user_dispersion(row) -%}
    {%- set quotient = '(%sall_b / nullif(%sall_e, 0))' % (row, row) -%}
    ({{ row }}all_bb - 2 * {{ quotient }} * {{ row }}all_be + power({{ quotient }}, 2) * {{ row }}all_ee) / nullif({{ row }}all_e, 0)
{%- endmacro %}


{# Days differ by chance, and often by more. This is the larger of what users and the usual jumps show, less the jumps
   that are being `tested`. #}
{% macro day_dispersion(row, tested) -%}
    {%- set total = [row ~ 'all_jump'] -%}
    {%- set count = [row ~ 'jump_count'] -%}
    {%- for jump in tested -%}
        {%- do total.append('coalesce(%s, 0)' % jump) -%}
        {%- do count.append('case when %s is null then 0 else 1 end' % jump) -%}
    {%- endfor -%}
    greatest({{ user_dispersion(row) }}, coalesce({{ ratio(total | join(' - '), count | join(' - ')) }}, 0), 1e-12)
{%- endmacro %}

{# The parts of int_audit__judged that other models share, or that would crowd it. #}

{% macro check_catalogue() -%}
    {%- set rows = [] -%}
    {%- for name, check in audit_checks().items() -%}
        {%- set accepted_as = {'category': 'disparity', 'experiment': none}.get(check.one_for_each, name) -%}
        {%- do rows.append(dict(check, check_name=name, accepted_as=accepted_as)) -%}
    {%- endfor -%}
    {{ literal_rows(
        {'check_name': 'text', 'fails_as': 'text', 'has_history': 'flag', 'needs_evidence': 'flag', 'accepted_as': 'text'}, rows
    ) }}
{%- endmacro %}


{# Whether an open row would stay open. One that is only just clear does, unless the rules have changed. #}
{% macro is_not_cleared(row, previous) -%}
    ({{ row }}.outcome != 'clear' or coalesce({{ row }}.is_marginal and {{ previous }}.has_same_rules, false))
{%- endmacro %}


{# Whether the history must give an entry its size. An excess alone would not notice that a target was raised. #}
{% macro lacks_a_size(entry) %}
    {{ return('share_change' not in entry and (
        'excess' not in entry or ('check' not in entry and audit_settings().has_fixed_shares)
    )) }}
{% endmacro %}


{# Each acceptance that names a raised or open row, and whether that row has changed sides since, or clearly grown by half.
   Most figures end at 1 or at -1, so for them half of the way there is enough. #}
{% macro matching_entries(results) -%}
    select
        matched.check_name, matched.place_key, matched.is_doubt_lifted, matched.reason, matched.expires, matched.excess,
        coalesce(matched.excess, matched.accepted_share) is null as is_unsized,
        coalesce(
            matched.excess * matched.estimate < 0
            -- Nobody chooses the category any more, so it has no excess to set against the accepted one.
            or (matched.estimate is null and matched.share_change is not null and matched.accepted_share is null
                and matched.excess is not null)
            or (
                matched.size >= case
                    when (matched.direction = 'down' or matched.category is null) and abs(matched.excess) between 0.5 and 1
                        then (abs(matched.excess) + 1) / 2
                    else 1.5 * abs(matched.excess)
                end
                and case when matched.has_interval then matched.near else matched.size - settings.tolerance / 2 end
                > abs(matched.excess)
            )
            or (
                matched.share_change >= 1.5 * matched.accepted_share
                and (not matched.has_interval or matched.share_change * matched.near > matched.accepted_share * matched.size)
            ),
            false
        ) as is_outgrown
    from (
        select
            results.check_name, results.place_key, results.is_doubt_lifted,
            results.category, results.direction, results.estimate, results.size, results.near, results.has_interval,
            results.share_change, entries.reason, entries.expires,
            coalesce(entries.excess, sizes.excess) as excess,
            coalesce(entries.share_change, sizes.share_change) as accepted_share
        from {{ results }} as results
        inner join {{ ref('bias_audit', 'stg_audit__accepted') }} as entries
            on results.accepted_as = coalesce(entries.check_name, 'disparity') and {{ covers('entries', 'results') }}
        left join {{ ref('bias_audit', 'int_audit__accepted_sizes') }} as sizes
            on entries.entry_key = sizes.entry_key and results.place_key = sizes.place_key
        where results.is_raised or results.open_direction is not null
    ) as matched
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
{%- endmacro %}


{% macro spelling_key(label, column) -%}
    {{ 'lower(%s)' % column if label == 'algorithm' else label_key(column) }}
{%- endmacro %}

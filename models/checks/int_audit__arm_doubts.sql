-- Each group that is compared with a baseline. Where caveats say that the arms cannot be compared, it has two rows: one
-- for while they stand, and one for when they are accepted. A check gives its result for both, and the judge picks.
{% if audit_settings().has_comparisons %}
    with

    caveats as (
        select distinct
            view_key,
            group_attribute,
            user_group,
            caveat
        from {{ ref('bias_audit', 'int_audit__arm_caveats') }}
    ),

    doubts as (
        select
            view_key,
            group_attribute,
            user_group,
            {{ joined_names('caveat') }} as doubts
        from caveats
        group by view_key, group_attribute, user_group
    )

    select distinct
        cells.{{ of_a_group() | join(', cells.') }},
        cells.baseline_algorithm,
        doubts.doubts,
        ways.is_doubt_lifted
    from {{ ref('bias_audit', 'int_audit__comparisons') }} as cells
    left join doubts on {{ same_group('cells', 'doubts') }}
    cross join (values (true), (false)) as ways (is_doubt_lifted)
    where ways.is_doubt_lifted or doubts.doubts is not null
{% else %}
    {% do runs_after('int_audit__experiments') %}
    {{ literal_rows(
        dict(dict.fromkeys(of_a_group() + ['baseline_algorithm', 'doubts'], 'text'), is_doubt_lifted='flag'), []
    ) }}
{% endif %}

-- One row, if a column of the history says that some of its rows are no choice, and no setting has dealt with them.
{% set quoted = "'\"' || replace(replace(kind, " ~ text_literal('\\') ~ ', ' ~ text_literal('\\\\') ~ "), '\"', "
    ~ text_literal('\\"') ~ ") || '\"'" %}

with

kinds as (
    {{ literal_rows(
        {'column_name': 'text', 'marks_choices': 'flag', 'kind': 'text', 'is_choice': 'flag', 'row_count': 'whole'}, []
    ) }}

    {% for column in kind_columns(audit_settings()) %}
        {% set kind = value_key(dict(column, sql='given')) %}
        union all
        select
            {{ text_literal(column.name | trim) }} as column_name,
            {{ typed_literal(column.marks_choices is true, 'flag') }} as marks_choices,
            {{ kind }} as kind,
            not {{ matches(kind, column.pattern) }}
            or {{ matches(kind, '(.*[^a-z])?no[nt]?[^a-z](refund|return|cancel).*') }} as is_choice,
            row_count
        from (
            select
                {{ column.sql }} as given,
                count(*) as row_count
            from {{ column.relation }}
            group by 1
        ) as counted
    {% endfor %}
),

merged as (
    select
        column_name,
        marks_choices,
        is_choice,
        {{ quoted }} as quoted_kind,
        sum(row_count) as row_count
    from kinds
    group by column_name, marks_choices, is_choice, kind
),

shares as (
    select
        column_name,
        marks_choices,
        {{ ratio('sum(case when is_choice then 0 else row_count end)', 'sum(row_count)') }} as share,
        {{ joined_names('case when not is_choice then quoted_kind end') }} as doubtful_kinds,
        {{ joined_names('case when is_choice then quoted_kind end') }} as other_kinds
    from merged
    group by column_name, marks_choices
)

select * from shares
-- Of `clicked` and `purchased`, the one that marks more rows says what a choice is.
where
    share > 0
    and (not marks_choices or share = (
        select min(flags.share) from shares as flags
        where flags.marks_choices and flags.share < 1
    ))
order by share desc, {{ bytewise('column_name') }} asc
limit 1

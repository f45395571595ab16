{# Times as people write them, as UTC. A look at the data decides which steps are needed. #}

{% macro date_keywords() %}
    {{ return(['day_first', 'month_first', 'epoch', 'excel']) }}
{% endmacro %}


{% macro time_value(input, column, type) -%}
    {%- do engine().require_utc() if engine().require_utc -%}
    {%- if type == 'zoned_time' -%}
        {{ return("timezone('UTC', " ~ column ~ ')') }}
    {%- elif type == 'time' -%}
        {{ return('cast(' ~ column ~ ' as timestamp)') }}
    {%- endif -%}

    {%- set stated = input.entry.date_format -%}
    {%- set text = column if type == 'text' else id_text(column, type) -%}
    {%- if stated and stated not in date_keywords() -%}
        {%- set parsed = engine().time_by_pattern % (text, text_literal(stated)) -%}
        {%- set value = "timezone('UTC', " ~ parsed ~ ')' if '%z' in stated | lower else 'cast(' ~ parsed ~ ' as timestamp)' -%}
    {%- elif type != 'text' -%}
        {%- set value = time_from_number(input, column, text, as_float(column)) -%}
    {%- else -%}
        {%- set shapes = unusual_shapes(input, column, '[0-9]{4}-[0-9][0-9]-[0-9][0-9]( [0-9][0-9]:[0-9][0-9]:[0-9][0-9])?') -%}
        {%- set value = time_from_text(input, column, shapes) if shapes else utc_time(column, false) -%}
    {%- endif -%}
    {%- do require_readable(
        input, column, value, 'a date or time', 'set ' ~ input_setting(input.name, 'date_format') ~ ' (such as %d/%m/%y), '
    ) -%}
    {{ return(value) }}
{%- endmacro %}


{% macro time_from_number(input, column, text, number) -%}
    {%- set stated = input.entry.date_format -%}
    {%- set seen = run_query('select min(' ~ number ~ ') as lowest, max(' ~ number ~ ') as highest from ' ~ input.rows)[0] -%}
    {%- set lowest, highest = (seen.lowest or 0) | float, (seen.highest or 0) | float -%}
    {%- if highest > 1e19 or lowest < -1e11 -%}
        {%- set number = 'case when ' ~ number ~ ' between -1e11 and 1e19 then ' ~ number ~ ' end' -%}
    {%- endif -%}
    {%- if stated == 'excel' -%}
        {{ return(from_epoch_seconds('round((' ~ number ~ ' - 25569) * 86400)')) }}
    {%- elif not stated and lowest > 20000 and highest < 80000 -%}
        {%- do exceptions.raise_compiler_error(
            'In ' ~ input.label ~ ', ' ~ column ~ ' has numbers like ' ~ '%g' % lowest ~ ', which could be '
            ~ 'spreadsheet days or seconds. ' ~ set_input_option(input.name, 'date_format', '"excel"') ~ ' or "epoch".'
        ) -%}
    {%- endif -%}
    {#- As epoch times, these would lie in August 1970 or past the year 2500. -#}
    {%- for scale, parts, layout in [(1, 2, '\\1-\\2-\\3'), (1e6, 5, '\\1-\\2-\\3 \\4:\\5:\\6')]
        if not stated and 19e6 * scale < lowest and highest < 2101e4 * scale -%}
        {{ return(utc_time(replace_pattern(text, '^([0-9]{4})' ~ '([0-9][0-9])' * parts ~ '$', layout), false)) }}
    {%- endfor -%}
    {#- Seconds reach 1e11 in the year 5138; milli-, micro- and nanoseconds passed it by 1974. -#}
    {%- if highest < 1e11 -%}
        {{ return(from_epoch_seconds(number)) }}
    {%- endif -%}
    {{ return(from_epoch_seconds(
        number ~ ' / case when ' ~ number ~ ' < 1e11 then 1 when ' ~ number ~ ' < 1e14 then 1000 when '
        ~ number ~ ' < 1e17 then 1000000 else 1000000000 end'
    )) }}
{%- endmacro %}


{% macro time_from_text(input, column, shapes) -%}
    {%- set as_number = '-?[0-9]{1,19}([.,][0-9]*)?([eE][+]?[0-9][0-9]?)?' -%}
    {%- set steps = namespace(text=column, shapes=shapes) -%}
    {%- for pattern, replacement in iso_steps(input, column, shapes) -%}
        {#- Shapes have 9 for every digit, so a step that looks for 12 is tried with 99. -#}
        {%- set changed = modules.re.sub('(?m)' ~ pattern | replace(' 12', ' 99'), replacement, steps.shapes, flags=modules.re.IGNORECASE) -%}
        {%- if changed != steps.shapes -%}
            {%- set steps.text = replace_pattern(steps.text, '(?i)' ~ pattern, replacement) -%}
            {%- set steps.shapes = steps.shapes if ' 12' in pattern else changed -%}
        {%- endif -%}
    {%- endfor -%}
    {%- for zone in modules.re.findall('(?m):99[.9]*(?: ?[AaPp][Mm])? ([A-Za-z]{3,5})$', steps.shapes)[:1] -%}
        {%- do exceptions.raise_compiler_error(
            'In ' ~ input.label ~ ', ' ~ column ~ ' has times in "' ~ zone ~ '", which names more than one time zone, '
            ~ 'or none. Write an offset such as +01:00, or a name such as Europe/London.' ~ how_it_was_taken(input, column)
        ) -%}
    {%- endfor -%}

    {%- set has_clock_half = modules.re.search('(?i)9 ?pm', shapes) -%}
    {%- set iso = replace_pattern(steps.text, '(?i)( (?:0?[1-9]|1[01]):[0-9:.]+) ?pm', '\\1') if has_clock_half else steps.text -%}
    {%- set zone = '[-+][0-9][0-9](:[0-9][0-9])?| [A-Za-z]+/[A-Za-z_/-]+' -%}
    {%- set has_zone = modules.re.search('(?im):99[.9]*( ?[ap]m)?(' ~ zone ~ ')$', steps.shapes) -%}
    {#- A time without a zone is UTC, whatever the session's zone is. -#}
    {%- set zoned = replace_pattern(replace_pattern(iso, '^([0-9-]+)$', '\\1 00:00:00'), '( [0-9:.]+)$', '\\1+00:00') -%}
    case
        {%- if modules.re.search('(?m)^' ~ as_number ~ '$', shapes) %}
        {%- set number = 'case when ' ~ matches(column, as_number) ~ ' then ' ~ as_float('replace(' ~ column ~ ", ',', '.')") ~ ' end' %}
        when {{ matches(column, as_number) }} then {{ time_from_number(input, column, id_text(column, 'text'), number) }}
        {%- endif %}
        when {{ matches(iso, '[0-9]{4}-[0-9][0-9]?-[0-9][0-9]?( [0-9][0-9]?:[0-9][0-9]:[0-9][0-9]([.][0-9]+)?(' ~ zone ~ ')?)?') }}
            then {{ utc_time(zoned if has_zone else iso, has_zone) }}
            {%- if has_clock_half %}
            + case when {{ matches(steps.text, '.*[0-9] ?pm.*', ignore_case=true) }} then interval '12 hours' else interval '0 hours' end
            {%- endif %}
    end
{%- endmacro %}


{# Replacements that turn a spelling of a time into 2026-01-31 14:00:00+02:00, in order. #}
{% macro iso_steps(input, column, shapes) %}
    {% set numeric_date = '^([0-9][0-9]?)[-/.]([0-9][0-9]?)[-/.]([0-9]{4})' %}
    {% set is_day_first = modules.re.search('(?m)' ~ numeric_date, shapes) and has_day_first(input, column, numeric_date) %}
    {% set steps = [
        ('^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +', ''),
        (', +', ' '),
        ('  +', ' '),
        ('^([0-9]{4})[/.]([0-9]+)[/.]([0-9]+)', '\\1-\\2-\\3'),
        (numeric_date, '\\3-\\2-\\1' if is_day_first else '\\3-\\1-\\2'),
        ('^([a-z]{3,9})[.]? ([0-9][0-9]?) ([0-9]{4})', '\\3-\\1-\\2'),
        ('^([0-9][0-9]?)[ -]([a-z]{3,9})[ -]([0-9]{4})', '\\3-\\2-\\1'),
    ] %}
    {% for month in 'jan feb mar apr may jun jul aug sep oct nov dec'.split() %}
        {% do steps.append(('-' ~ month ~ '[a-z]*-', '-' ~ loop.index ~ '-')) %}
    {% endfor %}
    {% do steps.extend([
        ('([0-9])t([0-9])', '\\1 \\2'),
        ('( [0-9][0-9]?:[0-9][0-9])($|[^:0-9])', '\\1:00\\2'),
        (' 12(:[0-9:.]+) ?am', ' 0\\1'),
        (' 12(:[0-9:.]+) ?pm', ' 12\\1'),
        ('([0-9]) ?am', '\\1'),
        ('([0-9m]) ?(?:z|utc|gmt)$', '\\1'),
        ('(:[0-9.]+(?: ?pm)?) ?(?:utc|gmt)?([-+][0-9][0-9]):?([0-9][0-9])$', '\\1\\2:\\3'),
        ('(:[0-9.]+(?: ?pm)?) (?:utc|gmt)?([-+][0-9][0-9])$', '\\1\\2'),
    ]) %}
    {# Short names that mean one offset only. BST, CST, IST and their like mean several. #}
    {% for name, offset in {
        'hst': '-10', 'pst': '-08', 'pdt': '-07', 'mst': '-07', 'mdt': '-06', 'est': '-05', 'edt': '-04',
        'wet': '+00', 'west': '+01', 'cet': '+01', 'cest': '+02', 'eet': '+02', 'eest': '+03', 'msk': '+03',
        'jst': '+09', 'kst': '+09', 'aest': '+10', 'aedt': '+11', 'nzst': '+12', 'nzdt': '+13',
    }.items() %}
        {% do steps.append((' ' ~ name ~ '$', offset ~ ':00')) %}
    {% endfor %}
    {{ return(steps) }}
{% endmacro %}


{% macro has_day_first(input, column, numeric_date) %}
    {% if input.entry.date_format in ['day_first', 'month_first'] %}
        {{ return(input.entry.date_format == 'day_first') }}
    {% endif %}
    {% set day, rest = '(1[3-9]|[23][0-9])', '[-/.][0-9]{4}.*' %}
    {% set different = [] %}
    {% for number in range(1, 13) %}
        {% do different.append('0?%d[-/.]0?(%s)' % (number, range(1, 13) | reject('==', number) | join('|'))) %}
    {% endfor %}
    {% set seen = first_matches(input, column, {
        'day_first': day ~ '[-/.][0-9][0-9]?' ~ rest,
        'month_first': '[0-9][0-9]?[-/.]' ~ day ~ rest,
        'either': '(' ~ different | join('|') ~ ')' ~ rest,
    }) %}
    {% if (seen.day_first and seen.month_first) or (seen.either and not (seen.day_first or seen.month_first)) %}
        {% do exceptions.raise_compiler_error(
            'In ' ~ input.label ~ ', ' ~ column ~ ' has '
            ~ ('both ' ~ seen.day_first ~ ' and ' ~ seen.month_first if seen.day_first else 'dates like ' ~ seen.either)
            ~ ', which could start with the day or the month. ' ~ set_input_option(input.name, 'date_format', '"day_first"')
            ~ ' or "month_first".' ~ how_it_was_taken(input, column)
        ) %}
    {% endif %}
    {{ return(seen.day_first is not none) }}
{% endmacro %}

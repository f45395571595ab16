{# The columns of a history that say what kind of row each is, with a pattern for the kinds that are no choice.
   What `keep` takes is a choice, as far as that column goes. #}
{% macro kind_columns(settings) %}
    {% set input = locate_input('interactions', settings) %}
    {% if not input %}
        {{ return([]) }}
    {% endif %}
    {% set of_kinds = '(event|action|interaction|behaviou?r|activity|transaction|order|record|row|feedback)(type|name|kind|status|action)?|type|kind|.*status|verb' %}
    {% set of_choices = '(is|has|was)?(label|target|click(ed|s)?|relevant|positive|reward|liked?|purchased?|bought|converted|watched)' %}
    {% set of_refusals = '(is|has|was)?(refund(ed)?|return(ed)?|cancell?ed|removed|disliked?|skip(ped)?|impression)' %}
    {% set no_choice = '.*impression.*|shown|served|expos(ed|ure)|view_item_list|view_promotion|(product list|promotion) viewed'
        ~ '|(.*[^a-z])?(refund.*|remov(e|al).*|cancel.*|return(ed|s)?|dislike.*|un(like|follow|subscribe).*|skip(ped)?|void(ed)?|failed)'
        ~ '|no[t]?.?(click|interest).*|ignored?|thumbs?.?down|down.?vote|hid(e|den)|dismiss(ed)?' %}
    {% set yes, no = ['1', 'true', 't', 'yes', 'y'], ['0', '-1', 'false', 'f', 'no', 'n'] %}
    {% set kept = input.rules | selectattr('option', '==', 'keep') | map(attribute='name') | list %}

    {% set read_as = {} %}
    {% for ours, about in match_columns(input, settings.columns.interactions).items() %}
        {% do read_as.update({about.name: ours}) %}
    {% endfor %}
    {# Ratings of 0 and 1 are a label too, until min_rating says so. #}
    {% set has_min_rating = settings.experiments.values() | selectattr('min_rating', 'defined') | list %}
    {% set names = [] %}
    {% for name, column in input.columns.items() if name not in read_as or (read_as[name] == 'rating' and not has_min_rating) %}
        {% do names.append(name) if column.type == 'text' or name in read_as
            or modules.re.fullmatch(of_choices ~ '|' ~ of_refusals, fold_name(name)) %}
    {% endfor %}

    {% set found = [] %}
    {% for name, values in first_values(input, names[:100]).items() if values | length <= 50 %}
        {% set is_flag = not values | reject('in', yes + no) | list %}
        {% set marks_choices = is_flag and (values | length > 0 if name in read_as
            else modules.re.fullmatch(of_choices, fold_name(name)) is not none) %}
        {# A left join leaves a row that was not clicked empty. #}
        {% set pattern = (no + [''] * (name not in read_as)) | join('|') if marks_choices
            else yes | join('|') if is_flag and modules.re.fullmatch(of_refusals, fold_name(name))
            else no_choice if modules.re.fullmatch(of_kinds, fold_name(name))
                or (values | length <= 20 and values | select('in', ['click', 'purchase', 'impression']) | list) %}
        {% if pattern %}
            {% do found.append(dict(input.columns[name], name=name, pattern=pattern, marks_choices=marks_choices, relation=input.relation)) %}
        {% endif %}
    {% endfor %}
    {% set is_marked = found | selectattr('name', 'in', kept) | selectattr('marks_choices') | list %}
    {% set others = found | rejectattr('name', 'in', kept) | list %}
    {{ return(others | rejectattr('marks_choices') | list if is_marked else others) }}
{% endmacro %}

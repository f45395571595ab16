{% macro suggest(value, choices) %}
    {{ return(
        did_you_mean(value, choices) ~ 'Choose from: ' ~ (choices[:25] | join(', ') or '(nothing)')
        ~ (', ...' if choices | length > 25 else '.')
    ) }}
{% endmacro %}


{# The choice that shares the most pairs of letters, if any is near. #}
{% macro did_you_mean(value, choices, least=0.35) %}
    {% set padded = ' ' ~ value | string | lower ~ ' ' %}
    {% set best = namespace(choice=none, score=least) %}
    {% for choice in choices %}
        {% set shared = [] %}
        {% for start in range(padded | length - 1)
            if padded[start:start + 2] in ' ' ~ choice | lower ~ ' ' %}
            {% do shared.append(start) %}
        {% endfor %}
        {% set score = 2 * shared | length / (padded | length + choice | length) %}
        {% if score > best.score %}
            {% set best.choice = choice %}
            {% set best.score = score %}
        {% endif %}
    {% endfor %}
    {{ return('Did you mean "' ~ best.choice | trim ~ '"? ' if best.choice else '') }}
{% endmacro %}

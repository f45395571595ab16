{# A misspelt var would otherwise be ignored, and the demo or a default audited in its place. #}
{% macro check_var_names(rules, is_standalone, errors) %}
    {% set known = rules | list %}
    {% set project_vars = adapter.config.vars.to_dict() %}
    {% set names = project_vars | list + project_vars.get('bias_audit', {}) | list
        + adapter.config.cli_vars | list %}
    {% for name in names | map('string') | unique if name.startswith('audit_') and name not in known %}
        {% set advice = suggest(name[6:], known | map('replace', 'audit_', '') | list) %}
        {# A host project may have audit_ vars of its own, so there we stop only at a near miss. #}
        {% if is_standalone or 'Did you' in advice %}
            {% do errors.append(name ~ ' is not a setting. ' ~ suggest(name, known)) %}
        {% endif %}
    {% endfor %}

    {# So would a key that is indented too little. In a host project, it shows as an empty parent. #}
    {% for parent, rule in rules.items() if parent in ['audit_inputs', 'audit_experiments', 'audit_policy']
        and (is_standalone or (parent in names and var(parent, none) is none)) %}
        {% for name in (rule.additionalProperties or rule).properties if name in names %}
            {% do errors.append(
                name ~ ' belongs under ' ~ parent ~ ('.NAME' if rule.additionalProperties) ~ '. Indent it there.'
            ) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}

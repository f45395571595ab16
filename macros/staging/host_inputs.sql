{# Inputs that are a `ref` or a `source` of the project that installed this package. #}

{% macro host_inputs(settings) %}
    {% set relations = {} %}
    {% for name, entry in settings.inputs.items() if 'ref' in entry or 'source' in entry %}
        {% do relations.update({name: host_input(entry)}) %}
    {% endfor %}
    {{ return(relations) }}
{% endmacro %}


{# A ref without its package draws a warning, and may find our model of that name. It is the host's, unless only another
   package has such a file. #}
{% macro host_input(entry) %}
    {% if 'source' in entry %}
        {{ return(source(*entry.source)) }}
    {% endif %}
    {% set names = as_list(entry.ref) %}
    {% if names | length > 1 or project_name == 'bias_audit' %}
        {{ return(ref(*names)) }}
    {% endif %}
    {% set packages = packages_with(names[0]) %}
    {{ return(ref(packages[0] if packages and project_name not in packages else project_name, names[0])) }}
{% endmacro %}


{# The other projects that have a model, seed or snapshot of this name. dbt has no graph while it parses, but `ref` knows
   the files. #}
{% macro packages_with(name) %}
    {% set packages = [] %}
    {% for file in builtins.ref.manifest.files.values() if file.parse_file_type in ['model', 'seed', 'snapshot']
        and file.project_name != 'bias_audit' and modules.re.split('[/\\\\]', file.path.relative_path)[-1].rpartition('.')[0] == name %}
        {% do packages.append(file.project_name) %}
    {% endfor %}
    {{ return(packages) }}
{% endmacro %}


{# Post-hook of the first model. An ephemeral model exists only within a model's own query, but staging looks at an input
   before it writes one. #}
{% macro offer_ephemeral_inputs() %}
    {% for name, relation in host_inputs(audit_settings()).items() if execute and relation.is_cte %}
        {% set view = ephemeral_input_view(name) %}
        {% do adapter.drop_relation(view) %}
        {% do run_query(
            'create view ' ~ view ~ ' as with ' ~ model.extra_ctes | map(attribute='sql') | join(', ') ~ ' select * from ' ~ relation
        ) %}
    {% endfor %}
{% endmacro %}


{% macro ephemeral_input_view(name) %}
    {{ return(this.incorporate(path={'identifier': 'stg_audit__given_' ~ name}, type='view')) }}
{% endmacro %}

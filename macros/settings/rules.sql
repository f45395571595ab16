{# What each var may hold. check_value() reads these rules. #}
{% macro audit_rules() %}
    {% set text = {'kind': 'text'} %}
    {% set texts = {'kind': 'list', 'of': text} %}
    {% set count = {'kind': 'whole', 'min': 1} %}
    {% set share = {'kind': 'number', 'min': 0, 'max': 1} %}
    {% set flag = {'kind': 'flag'} %}
    {% set text_or_texts = {'kind': 'one_or_list', 'of': text} %}
    {% set any_input = {
        'path': text_or_texts,
        'ref': text_or_texts,
        'source': texts,
        'names': texts,
        'missing_values': texts,
        'delimiter': text,
        'encoding': text,
        'sheet': text,
        'decimal': {'kind': 'choice', 'of': ['.', ',']},
        'date_format': text,
    } %}
    {% set inputs = {
        'movielens': {'kind': 'map', 'keys': {
            'path': text, 'download': {'kind': 'choice', 'of': ['ml-1m', 'ml-100k']}, 'url': text,
        }},
    } %}
    {% for name, own_keys in {
        'interactions': {},
        'users': {'bands': {'kind': 'named', 'of': {'kind': 'list', 'of': {'kind': 'number'}}}},
        'items': {'category_separator': {'kind': 'text', 'may_be_blank': true}},
        'served_lists': {'min_match_share': share},
    }.items() %}
        {% set columns = {'kind': 'named', 'of': text} if name == 'users' else {
            'kind': 'map', 'keys': dict.fromkeys(input_columns()[name], text),
        } %}
        {% do inputs.update({
            name: {'kind': 'map', 'keys': dict(any_input, columns=columns, **own_keys)}
        }) %}
    {% endfor %}
    {{ return({
        'audit_preset': {'kind': 'choice', 'of': ['demo', 'paper']},
        'audit_standalone': flag,
        'audit_publish_user_level': flag,
        'audit_seed': {'kind': 'whole', 'min': 0},
        'audit_demo': {'kind': 'map', 'keys': {
            'users': {'kind': 'whole', 'min': 10}, 'items': {'kind': 'whole', 'min': 40},
        }},
        'audit_inputs': {'kind': 'map', 'keys': inputs},
        'audit_experiments': {'kind': 'named', 'of': {'kind': 'map', 'keys': {
            'categories': texts,
            'exclude_categories': dict(texts, may_be_empty=true),
            'overlap': {'kind': 'choice', 'of': ['full', 'fractional', 'exclude']},
            'min_rating': {'kind': 'number'},
            'min_interactions': count,
            'groups': {'kind': 'list', 'of': text_or_texts, 'may_be_empty': true},
            'list_length': dict(count, max=10000),
            'split': {'kind': 'map', 'keys': {
                'method': {'kind': 'choice', 'of': ['holdout', 'kfold', 'temporal', 'none']},
                'folds': {'kind': 'whole', 'min': 2, 'max': 100},
                'test_share': {'kind': 'number', 'min': 0.001, 'max': 0.999},
            }},
            'window': {'kind': 'map', 'keys': {
                'served_days': dict(count, max=36500),
                'history_days': dict(count, max=36500),
                'as_of': {'kind': 'date'},
            }},
        }}},
        'audit_algorithms': {'kind': 'named', 'of': {'kind': 'algorithm'}},
        'audit_policy': {'kind': 'map', 'keys': {
            'tolerance': share,
            'min_share_change': share,
            'min_group_size': count,
            'max_shrink': share,
            'fail_on': {'kind': 'choice', 'of': ['none', 'any', 'new']},
            'accepted': {'kind': 'list', 'may_be_empty': true, 'of': {
                'kind': 'map',
                'required': ['reason', 'expires'],
                'keys': {
                    'experiment': text, 'algorithm': text, 'group_attribute': text,
                    'user_group': text, 'category': text, 'reason': text,
                    'expires': {'kind': 'date'},
                },
            }},
        }},
    }) }}
{% endmacro %}


{# The settings of each built-in type. A test keeps them equal to those in training/. #}
{% macro algorithm_rules() %}
    {% set count = {'kind': 'whole', 'min': 1} %}
    {% set positive = {'kind': 'number', 'min': 1e-12} %}
    {% set not_negative = {'kind': 'number', 'min': 0} %}
    {% set als = {'factors': dict(count, max=1000), 'epochs': count, 'regularization': positive} %}
    {% set sgd = dict(
        als, regularization=not_negative, learning_rate=positive, initial_deviation=positive
    ) %}
    {{ return({
        'most_popular': {},
        'random': {},
        'user_knn': {'neighbors': count},
        'item_knn': {'neighbors': count},
        'bpr': sgd,
        'biased_mf': sgd,
        'svdpp': sgd,
        'rank_als': dict(als, support_weights={'kind': 'flag'}),
        'wrmf': dict(als, alpha=not_negative),
        'ease': {'regularization': positive},
    }) }}
{% endmacro %}


{% macro reranker_rule() %}
    {% set share = {'kind': 'number', 'min': 0, 'max': 1} %}
    {{ return({'kind': 'map', 'required': ['base'], 'keys': {
        'type': {'kind': 'text'},
        'base': {'kind': 'text'},
        'method': {'kind': 'choice', 'of': ['group', 'calibrated']},
        'attribute': {'kind': 'one_or_list', 'of': {'kind': 'text'}},
        'strength': share,
        'compare_strengths': {'kind': 'list', 'of': share, 'may_be_empty': true},
        'candidates': {'kind': 'whole', 'min': 1},
    }}) }}
{% endmacro %}


{# Each input's columns and their kinds. The users input also has the attributes in use. #}
{% macro input_columns() %}
    {{ return({
        'interactions': {
            'user_id': 'id', 'item_id': 'id', 'rating': 'number', 'occurred_at': 'time',
        },
        'users': {'user_id': 'id'},
        'items': {'item_id': 'id', 'category': 'label', 'title': 'text'},
        'served_lists': {
            'user_id': 'id', 'item_id': 'id', 'rank': 'whole', 'score': 'number',
            'algorithm': 'text', 'served_at': 'time', 'experiment': 'text', 'fold': 'whole',
        },
    }) }}
{% endmacro %}

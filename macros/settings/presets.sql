{# Each default stands here once. Defaults of an algorithm's settings are in training/. #}
{% macro audit_defaults() %}
    {{ return({
        'experiment': {
            'categories': none,
            'exclude_categories': [],
            'overlap': 'full',
            'min_rating': none,
            'min_interactions': 1,
            'groups': [],
            'list_length': 10,
            'split': {},
            'window': none,
        },
        'split': {'method': 'holdout', 'folds': 5, 'test_share': 0.2},
        'window': {'served_days': 7, 'history_days': 180, 'as_of': none},
        'reranker': {
            'method': 'group',
            'attribute': 'all',
            'compare_strengths': [0, 0.25, 0.5, 0.75, 1],
            'candidates': none,
        },
        'strength': {'group': 1, 'calibrated': 0.5},
        'policy': {
            'tolerance': 0.10,
            'min_share_change': 0.01,
            'min_group_size': 30,
            'max_shrink': 0.5,
            'fail_on': 'none',
            'accepted': [],
        },
        'demo': {'users': 1200, 'items': 240},
        'min_match_share': 0.5,
        'algorithms': {
            'most_popular': {}, 'user_knn': {}, 'item_knn': {}, 'bpr': {},
            'rank_als': {}, 'biased_mf': {}, 'svdpp': {}, 'wrmf': {},
        },
    }) }}
{% endmacro %}


{% macro audit_presets() %}
    {% set paper_design = {
        'overlap': 'exclude', 'groups': ['gender'], 'split': {'method': 'kfold', 'folds': 5}
    } %}
    {# Barely trained, the rating models rank like popularity and would win the tuning. #}
    {% set converged = {
        'factors': [10, 20, 40], 'regularization': [0.01, 0.1], 'epochs': 100,
        'also_try': {'epochs': [5, 20]},
    } %}
    {{ return({
        'demo': {
            'audit_publish_user_level': true,
            'audit_experiments': {'synthetic_demo': {'groups': ['gender']}},
            'audit_algorithms': dict(audit_defaults().algorithms, **{
                'user_knn': {'neighbors': [20, 80]},
                'random': {},
                'ease': {},
                'item_knn_repaired': {'type': 'rerank', 'base': 'item_knn', 'attribute': 'gender'},
            }),
        },
        'paper': {
            'audit_publish_user_level': true,
            'audit_inputs': {'movielens': {'download': 'ml-1m'}},
            'audit_experiments': {
                'action_romance':
                    dict(paper_design, categories=['Action', 'Romance'], min_interactions=90),
                'crime_scifi':
                    dict(paper_design, categories=['Crime', 'Sci-Fi'], min_interactions=50),
            },
            'audit_algorithms': {
                'most_popular': {},
                'user_knn': {'neighbors': [20, 50, 100, 200, 400]},
                'item_knn': {'neighbors': [10, 20, 50, 100, 200]},
                'bpr': {'factors': [16, 32], 'epochs': [50, 100], 'regularization': [0.003, 0.01]},
                'rank_als': {'factors': [5, 10, 20], 'support_weights': [false, true]},
                'biased_mf': converged,
                'svdpp': converged,
                'wrmf': {'factors': [8, 16, 32], 'regularization': [1, 10, 30], 'alpha': [0.5, 2]},
            },
            'audit_policy': {'min_group_size': 10},
        },
    }) }}
{% endmacro %}

unit_tests:
  - name: the_fold_is_the_hash_of_the_ids_or_the_last_share_in_time
    description: md5('u1:i1') starts with b04cdd5f, which is 2957827423.
    model: int_audit__splits
    given:
      - input: ref('bias_audit', 'int_audit__experiments')
        rows:
          - {experiment: k, experiment_key: 1, split_method: kfold, folds: 5}
          - {experiment: h, experiment_key: 2, split_method: holdout, folds: 5}
          - {experiment: t, experiment_key: 3, split_method: temporal, folds: 5, test_share: 0.4}
      - input: ref('bias_audit', 'stg_audit__interactions')
        rows: []
      - input: ref('bias_audit', 'int_audit__users')
        rows: [{user_key: 1, user_id: u1}]
      - input: ref('bias_audit', 'int_audit__items')
        rows: [{item_key: 1, item_id: i1}]
      - input: ref('bias_audit', 'int_audit__members')
        rows: [{experiment_key: 1, user_key: 1}, {experiment_key: 2, user_key: 1}, {experiment_key: 3, user_key: 1}]
      - input: ref('bias_audit', 'int_audit__choices')
        rows:
          - {experiment_key: 1, user_key: 1, item_key: 1}
          - {experiment_key: 2, user_key: 1, item_key: 1}
          - {experiment_key: 3, user_key: 1, item_key: 1, occurred_at: "2026-01-01"}
          - {experiment_key: 3, user_key: 1, item_key: 1, occurred_at: "2026-01-02"}
          - {experiment_key: 3, user_key: 1, item_key: 1, occurred_at: "2026-01-03"}
    expect:
      rows:
        - {experiment: k, fold: 3}
        - {experiment: h, fold: null}
        - {experiment: t, fold: null}
        - {experiment: t, fold: null}
        - {experiment: t, fold: 0}

  - name: a_folds_history_is_what_it_does_not_hold_out_and_tuning_sees_neither_test_nor_validation
    model: int_audit__training_pairs
    given:
      - input: ref('bias_audit', 'int_audit__folds')
        rows: [{experiment_key: 1, fold: -1, history_key: 2}, {experiment_key: 1, fold: 0, history_key: 3}]
      - input: ref('bias_audit', 'int_audit__splits')
        rows:
          - {experiment_key: 1, item_key: 1, fold: 0, is_validation: false}
          - {experiment_key: 1, item_key: 2, fold: 1, is_validation: true}
          - {experiment_key: 1, item_key: 3, is_validation: false}
    expect:
      rows: [{history_key: 2, item_key: 3}, {history_key: 3, item_key: 2}, {history_key: 3, item_key: 3}]

  - name: a_hit_at_rank_three_earns_half_the_ideal_and_an_empty_list_nothing
    model: int_audit__user_accuracy
    given:
      - input: ref('bias_audit', 'int_audit__trained_views')
        rows: []
      - input: ref('bias_audit', 'int_audit__experiments')
        rows: [{experiment_key: 1, list_length: 4}]
      - input: ref('bias_audit', 'int_audit__served')
        rows: []
      - input: ref('bias_audit', 'int_audit__members')
        rows:
          - {experiment_key: 1, user_key: 1, segment_key: 1, pair_count: 5}
          - {experiment_key: 1, user_key: 2, segment_key: 1, pair_count: 5}
          - {experiment_key: 1, user_key: 3, segment_key: 2, pair_count: 5}
      - input: ref('bias_audit', 'int_audit__relevant')
        rows:
          - {experiment_key: 1, history_key: 2, user_key: 1, item_key: 7}
          - {experiment_key: 1, history_key: 2, user_key: 3, item_key: 7}
      - input: ref('bias_audit', 'int_audit__study_slots')
        rows:
          - {view_key: 1, experiment_key: 1, history_key: 2, user_key: 1, item_key: 6, rank: 1}
          - {view_key: 1, experiment_key: 1, history_key: 2, user_key: 1, item_key: 7, rank: 3}
          - {view_key: 1, experiment_key: 1, history_key: 2, user_key: 2, item_key: 7, rank: 1}
          - {view_key: 1, experiment_key: 1, history_key: 2, user_key: 3}
    expect:
      rows:
        - {user_key: 1, ndcg: 0.5, precision_at_k: 0.25, recall_at_k: 1}
        - {user_key: 3, ndcg: 0, precision_at_k: 0, recall_at_k: 0}

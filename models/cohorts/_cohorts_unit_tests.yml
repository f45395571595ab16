unit_tests:
  - name: overlap_counts_an_item_in_full_in_part_or_not_at_all
    model: int_audit__item_weights
    given:
      - input: ref('bias_audit', 'stg_audit__served_errors')
        rows: []
      - input: ref('bias_audit', 'input_audit__named_categories')
        rows: [{experiment: narrow, category: a, is_excluded: false}]
      - input: ref('bias_audit', 'stg_audit__item_categories')
        rows: [{item_key: 1, category: A}, {item_key: 1, category: B}]
      - input: ref('bias_audit', 'stg_audit__experiments')
        rows:
          - {experiment: full, overlap_rule: full, has_all_categories: true}
          - {experiment: half, overlap_rule: fractional, has_all_categories: true}
          - {experiment: dropped, overlap_rule: exclude, has_all_categories: true}
          - {experiment: narrow, overlap_rule: exclude, has_all_categories: false}
    expect:
      rows:
        - {experiment: full, category: A, weight: 1}
        - {experiment: full, category: B, weight: 1}
        - {experiment: half, category: A, weight: 0.5}
        - {experiment: half, category: B, weight: 0.5}
        - {experiment: narrow, category: A, weight: 1}

  - name: a_user_needs_the_minimum_of_interactions
    model: int_audit__members
    given:
      - input: ref('bias_audit', 'stg_audit__experiments')
        rows: [{experiment_key: 1, min_interactions: 2}]
      - input: ref('bias_audit', 'stg_audit__users')
        rows: [{user_key: 1}, {user_key: 2}]
      - input: ref('bias_audit', 'int_audit__kept_interactions')
        rows: [{experiment_key: 1, user_key: 1}, {experiment_key: 1, user_key: 1}, {experiment_key: 1, user_key: 2}]
    expect:
      rows: [{user_key: 1, interaction_count: 2}]

  - name: the_fold_is_the_hash_of_the_ids_modulo_the_folds
    description: md5('u1:i1') starts with b04cdd5f, which is 2957827423.
    model: int_audit__splits
    given:
      - input: ref('bias_audit', 'stg_audit__experiments')
        rows:
          - {experiment: k, split_method: kfold, folds: 5}
          - {experiment: h, split_method: holdout, folds: 5}
          - {experiment: t, split_method: temporal, folds: 5}
      - input: ref('bias_audit', 'stg_audit__users')
        rows: [{user_key: 1, user_id: u1}]
      - input: ref('bias_audit', 'stg_audit__items')
        rows: [{item_key: 1, item_id: i1}]
      - input: ref('bias_audit', 'int_audit__time_cutoffs')
        rows: [{experiment: t, last_training_at: "2026-01-01"}]
      - input: ref('bias_audit', 'int_audit__cohort_interactions')
        rows:
          - {experiment: k, user_key: 1, item_key: 1}
          - {experiment: h, user_key: 1, item_key: 1}
          - {experiment: t, user_key: 1, item_key: 1, occurred_at: "2026-01-02"}
    expect:
      rows: [{experiment: k, fold: 3}, {experiment: h, fold: null}, {experiment: t, fold: 0}]

  - name: a_temporal_split_holds_out_the_last_share
    model: int_audit__time_cutoffs
    given:
      - input: ref('bias_audit', 'stg_audit__experiments')
        rows: [{experiment: t, split_method: temporal, test_share: 0.25}]
      - input: ref('bias_audit', 'int_audit__cohort_interactions')
        rows:
          - {experiment: t, occurred_at: "2026-01-01"}
          - {experiment: t, occurred_at: "2026-01-02"}
          - {experiment: t, occurred_at: "2026-01-03"}
          - {experiment: t, occurred_at: "2026-01-04"}
    expect:
      rows: [{last_training_at: "2026-01-03"}]

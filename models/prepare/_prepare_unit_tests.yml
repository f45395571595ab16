unit_tests:
  - name: a_repeat_counts_once_with_its_latest_rating_and_the_highest_on_a_tie
    model: int_audit__pairs
    given:
      - input: ref('bias_audit', 'int_audit__events')
        rows:
          - {item_key: 1, rating: 5, occurred_at: "2026-01-01"}
          - {item_key: 1, rating: 2, occurred_at: "2026-02-01"}
          - {item_key: 2, rating: 4}
          - {item_key: 2, rating: 3}
    expect:
      rows: [{item_key: 1, rating: 2, event_count: 2}, {item_key: 2, rating: 4, event_count: 2}]

  - name: served_ranks_start_at_one_keep_their_gaps_and_never_tie
    model: int_audit__served
    given:
      - input: ref('bias_audit', 'int_audit__experiments')
        rows: [{experiment: x, experiment_key: 1}]
      - input: ref('bias_audit', 'stg_audit__uses')
        rows: []
      - input: ref('bias_audit', 'stg_audit__columns')
        rows: []
      - input: ref('bias_audit', 'int_audit__contexts')
        rows: [{context_key: 0}]
      - input: ref('bias_audit', 'int_audit__served_views')
        rows: [{view_key: 1, experiment_key: 1, spelling: served, named_experiment: "", lowest_rank: 0, is_order_only: false}]
      - input: ref('bias_audit', 'int_audit__users')
        rows: [{served_ref: u, user_key: 1}]
      - input: ref('bias_audit', 'int_audit__items')
        rows: [{served_ref: a, item_key: 1}, {served_ref: b, item_key: 2}, {served_ref: c, item_key: 3}]
      - input: ref('bias_audit', 'stg_audit__served_lists')
        rows:
          - {user_ref: u, item_ref: a, rank: 0}
          - {user_ref: u, item_ref: a, rank: 1}
          - {user_ref: u, item_ref: c, rank: 4, score: 1}
          - {user_ref: u, item_ref: b, rank: 4, score: 2}
    expect:
      rows: [{item_key: 1, rank: 1}, {item_key: 2, rank: 5}, {item_key: 3, rank: 6}]

  - name: an_item_has_a_row_for_each_category_or_for_none
    model: int_audit__item_categories
    given:
      - input: ref('bias_audit', 'int_audit__items')
        rows: [{item_id: a, item_key: 1}, {item_id: b, item_key: 2}]
      - input: ref('bias_audit', 'stg_audit__items')
        rows: [{item_id: a, label_1: A}, {item_id: a, label_1: B}]
      - input: ref('bias_audit', 'int_audit__experiments')
        rows: [{experiment: synthetic_demo, overlap_rule: exclude, has_all_categories: true}]
    expect:
      rows:
        - {item_key: 1, category: A, category_count: 2, is_dropped: true}
        - {item_key: 1, category: B, category_count: 2, is_dropped: true}
        - {item_key: 2, category: (unknown), category_count: 1, is_dropped: false}

  - name: overlap_splits_an_item_over_its_categories
    model: int_audit__catalog
    given:
      - input: ref('bias_audit', 'int_audit__item_categories')
        rows:
          - {item_key: 1, category: A, category_count: 2, overlap_rule: fractional, is_dropped: false}
          - {item_key: 1, category: B, category_count: 2, overlap_rule: fractional, is_dropped: false}
          - {item_key: 2, category: C, category_count: 1, overlap_rule: fractional, is_dropped: false}
    expect:
      rows:
        - {item_key: 1, category: A, weight: 0.5, catalog_item_count: 2}
        - {item_key: 1, category: B, weight: 0.5, catalog_item_count: 2}
        - {item_key: 2, category: C, weight: 1, catalog_item_count: 2}

  - name: a_user_needs_the_minimum_of_pairs_whatever_they_weigh
    model: int_audit__members
    given:
      - input: ref('bias_audit', 'int_audit__experiments')
        rows: [{experiment_key: 1, min_interactions: 2}]
      - input: ref('bias_audit', 'int_audit__users')
        rows: [{user_key: 1, profile_key: 1}, {user_key: 2, profile_key: 1}]
      - input: ref('bias_audit', 'int_audit__audiences')
        rows: [{experiment_key: 1, profile_key: 1}]
      - input: ref('bias_audit', 'int_audit__choices')
        rows:
          - {experiment_key: 1, user_key: 1, amount: 1}
          - {experiment_key: 1, user_key: 1, amount: 0.5}
          - {experiment_key: 1, user_key: 2, amount: 9}
    expect:
      rows: [{user_key: 1, pair_count: 2, n: 1.5}]

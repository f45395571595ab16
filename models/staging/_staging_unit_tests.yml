unit_tests:
  - name: a_repeat_counts_once_with_its_latest_rating_and_the_highest_on_a_tie
    model: stg_audit__interactions
    given:
      - input: ref('bias_audit', 'stg_audit__experiments')
        rows: [{history_key: 1}]
      - input: ref('bias_audit', 'stg_audit__users')
        rows: [{user_id: u, user_key: 1}]
      - input: ref('bias_audit', 'stg_audit__items')
        rows: [{item_id: "007", item_key: 1}, {item_id: "7", item_key: 2}]
      - input: ref('bias_audit', 'input_audit__interactions')
        rows:
          - {user_id: u, item_id: "007", rating: 5, occurred_at: "2026-01-01"}
          - {user_id: u, item_id: "007", rating: 2, occurred_at: "2026-02-01"}
          - {user_id: u, item_id: "7", rating: 4}
          - {user_id: u, item_id: "7", rating: 3}
    expect:
      rows: [{item_key: 1, rating: 2, event_count: 2}, {item_key: 2, rating: 4, event_count: 2}]

  - name: served_ranks_start_at_one_keep_their_gaps_and_never_tie
    model: stg_audit__served_lists
    given:
      - input: ref('bias_audit', 'stg_audit__served_systems')
        rows: [{served_key: 1, spelling: served, named_experiment: "", lowest_rank: 0}]
      - input: ref('bias_audit', 'stg_audit__users')
        rows: [{user_id: u, user_key: 1}]
      - input: ref('bias_audit', 'stg_audit__items')
        rows: [{item_id: a, item_key: 1}, {item_id: b, item_key: 2}, {item_id: c, item_key: 3}]
      - input: ref('bias_audit', 'input_audit__served_lists')
        rows:
          - {user_id: u, item_id: a, rank: 0}
          - {user_id: u, item_id: a, rank: 1}
          - {user_id: u, item_id: c, rank: 4}
          - {user_id: u, item_id: b, rank: 4}
    expect:
      rows: [{item_key: 1, rank: 1}, {item_key: 2, rank: 5}, {item_key: 3, rank: 6}]

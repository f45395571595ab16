anchors:
  - &everyone {group_attribute: all, user_group: all}

unit_tests:
  - name: the_cheapest_strength_is_the_least_loss_that_leaves_no_finding
    model: mitigation_tradeoffs
    given:
      - input: ref('bias_audit', 'stg_audit__settings')
        rows: [{tolerance: 0.1, min_share_change: 0.01, min_group_size: 30}]
      - input: ref('bias_audit', 'int_audit__groups')
        rows: [{segment_key: 1, cut_key: 0, group_attribute: all, user_group: all}]
      - input: ref('bias_audit', 'int_audit__cuts')
        rows: [{experiment_key: 1, context_key: 0, cut_key: 0}]
      - input: ref('bias_audit', 'int_audit__taste_slopes')
        rows: []
      - input: ref('bias_audit', 'int_audit__fits')
        rows: [{view_key: 0, experiment: x, algorithm: base}]
      - input: ref('bias_audit', 'int_audit__trained_views')
        rows:
          - {view_key: 1, experiment: x, algorithm: s, base: base, swept_strength: 0}
          - {view_key: 2, experiment: x, algorithm: s, base: base, swept_strength: 0.5}
          - {view_key: 3, experiment: x, algorithm: s, base: base, swept_strength: 1}
      - input: ref('bias_audit', 'int_audit__slots')
        format: csv
        rows: |
          view_key,experiment_key,history_key,segment_key,user_key,context_key,item_key
          0,1,1,1,1,0,1
          1,1,1,1,1,0,1
          2,1,1,1,1,0,1
          2,1,1,1,1,0,2
          3,1,1,1,1,0,2
      - input: ref('bias_audit', 'int_audit__score_estimates')
        rows:
          - {<<: *everyone, view_key: 0, basis: own, measure: ndcg, score: 0.5}
          - {<<: *everyone, view_key: 1, basis: own, measure: ndcg, score: 0.5}
          - {<<: *everyone, view_key: 2, basis: own, measure: ndcg, score: 0.375}
          - {<<: *everyone, view_key: 3, basis: own, measure: ndcg, score: 0.25}
      - input: ref('bias_audit', 'int_audit__cells')
        format: csv
        rows: |
          view_key,group_attribute,user_group,fair_high,category_user_count,expected_preference_ratio,output_preference_ratio,excess_ci_low
          1,all,all,0.1,99,0.5,0.7,0.3
          2,all,all,0.1,99,0.5,0.55,0.05
          3,all,all,0.1,99,0.5,0.5,-0.05
    expect:
      rows:
        - {strength: 0, ndcg_loss_share: 0, changed_share: 0, is_within_policy: false, is_cheapest: false}
        - {strength: 0.5, ndcg_loss_share: 0.25, changed_share: 0.5, is_within_policy: true, is_cheapest: true}
        - {strength: 1, ndcg_loss_share: 0.5, changed_share: 1, is_within_policy: true, is_cheapest: false}

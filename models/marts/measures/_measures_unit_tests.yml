unit_tests:
  - name: the_spread_is_the_standard_deviation_over_folds
    model: int_audit__fold_spread
    given:
      - input: ref('bias_audit', 'int_audit__views')
        rows: [{view_key: 1, has_several_histories: true}]
      - input: ref('bias_audit', 'int_audit__groups')
        rows:
          - {segment_key: 1, cut_key: 0, group_attribute: g, user_group: one}
          - {segment_key: 2, cut_key: 0, group_attribute: g, user_group: two}
      - input: ref('bias_audit', 'int_audit__list_users')
        rows:
          - {view_key: 1, cut_key: 0, segment_key: 1, history_key: 2, n: 8, m: 4}
          - {view_key: 1, cut_key: 0, segment_key: 1, history_key: 3, n: 8, m: 4}
          - {view_key: 1, cut_key: 0, segment_key: 1, history_key: 4, n: 8, m: 4}
      - input: ref('bias_audit', 'int_audit__counts')
        rows:
          - {view_key: 1, cut_key: 0, segment_key: 1, history_key: 2, category_key: 1, n: 8, a: 2, e: 1, b: 1}
          - {view_key: 1, cut_key: 0, segment_key: 1, history_key: 3, category_key: 1, n: 8, a: 2, e: 1, b: 2}
          - {view_key: 1, cut_key: 0, segment_key: 1, history_key: 4, category_key: 1, n: 8, a: 2, e: 1, b: 3}
    expect:
      rows: [{bias_disparity_fold_sd: 1, excess_disparity_fold_sd: 1}]

  - name: miscalibration_is_zero_for_a_mirror_and_ln_100_for_a_total_miss
    model: int_audit__user_calibration
    given:
      - input: ref('bias_audit', 'int_audit__views')
        rows: [{view_key: 1, replicate_count: 1}]
      - input: ref('bias_audit', 'int_audit__counts')
        format: csv
        rows: |
          view_key,segment_key,user_key,a,split_a,n,split_b,m
          1,1,1,4,4,4,2,2
          1,2,2,4,4,4,0,2
    expect:
      rows:
        - {user_key: 1, miscalibration: 0}
        - {user_key: 2, miscalibration: 4.605170185988092}

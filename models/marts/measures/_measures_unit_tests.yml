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

  - name: the_fair_range_runs_from_zero_to_a_bounded_drift_that_is_known_well_enough
    model: int_audit__fair_ranges
    given:
      - input: ref('bias_audit', 'stg_audit__settings')
        rows: [{tolerance: 0.25, allow_drift: true}]
      - input: ref('bias_audit', 'int_audit__experiments')
        rows: [{experiment_key: 1, yardstick: history}]
      - input: ref('bias_audit', 'int_audit__view_orders')
        rows: [{view_key: 1, experiment_key: 1, has_times: true, has_random_folds: false}]
      - input: ref('bias_audit', 'int_audit__catalog')
        format: csv
        rows: |
          experiment_key,is_first_item,yardstick,category_key,category
          1,true,history,1,up
          1,true,history,2,down
          1,true,history,3,far
          1,true,history,4,unsure
      - input: ref('bias_audit', 'int_audit__estimates')
        format: csv
        rows: |
          view_key,group_attribute,category_key,excess_margin
          1,all,1,0.1
          1,all,2,0.1
          1,all,3,0.1
          1,all,4,0.1
      - input: ref('bias_audit', 'int_audit__drift')
        format: csv
        rows: |
          category_key,excess_quotient,excess_margin
          1,1.25,0.1
          2,0.75,0.1
          3,4,0.1
          4,1.25,0.6
    expect:
      rows:
        - {category: up, fair_low: -0.25, fair_high: 0.5625}
        - {category: down, fair_low: -0.4375, fair_high: 0.25}
        - {category: far, fair_low: -0.25, fair_high: 0.875}
        - {category: unsure, fair_low: -0.25, fair_high: 0.25}

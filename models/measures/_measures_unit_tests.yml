anchors:
  - &one_system
    input: ref('bias_audit', 'int_audit__systems')
    rows: [{system_key: 1, experiment_key: 1, served_key: 1, role: audited}]
  - &two_groups
    input: ref('bias_audit', 'int_audit__groups')
    rows:
      - {experiment_key: 1, segment_key: 1, group_attribute: g, user_group: one}
      - {experiment_key: 1, segment_key: 2, group_attribute: g, user_group: two}
  - &first {system_key: 1, segment_key: 1}

# dbt compares floats exactly, so these cases are chosen to be exact in binary.
unit_tests:
  - name: a_users_disparity_pools_folds_and_is_null_without_input
    model: int_audit__user_counts
    given:
      - input: ref('bias_audit', 'int_audit__list_users')
        rows:
          - {system_key: 1, fold: 0, user_key: 1, user_chosen_total: 8, user_shown_total: 4}
          - {system_key: 1, fold: 1, user_key: 1, user_chosen_total: 8, user_shown_total: 4}
      - input: ref('bias_audit', 'int_audit__counts')
        rows:
          - {system_key: 1, fold: 0, user_key: 1, category_key: 1, chosen: 1, shown: 2}
          - {system_key: 1, fold: 1, user_key: 1, category_key: 1, chosen: 3, shown: 1}
          - {system_key: 1, fold: 1, user_key: 1, category_key: 2, chosen: 0, shown: 1}
    expect:
      rows:
        - {category_key: 1, a: 4, b: 3, bias_disparity: 0.5}
        - {category_key: 2, a: 0, b: 1, bias_disparity: null}

  - name: disparity_is_pooled_and_the_excess_is_over_calibrated_lists
    model: int_audit__estimates
    given:
      - *one_system
      - input: ref('bias_audit', 'int_audit__cell_sums')
        rows:
          - {category: up, a: 2, n: 8, e: 2, b: 3, m: 4, chose_count: 2, shown_count: 2, sum_disparity: 3}
          - {category: gone, a: 2, n: 8, e: 2, b: 0, m: 4, chose_count: 2, shown_count: 0, sum_disparity: -2}
          - {category: new, a: 0, n: 8, e: 0, b: 1, m: 4, chose_count: 0, shown_count: 1, sum_disparity: 0}
    expect:
      rows:
        - {category: up, bias_disparity: 2, excess_disparity: 0.5, mean_user_bias_disparity: 1.5}
        - {category: gone, bias_disparity: -1, excess_disparity: -1, mean_user_bias_disparity: -1}
        - {category: new, bias_disparity: null, excess_disparity: null, mean_user_bias_disparity: null}

  - name: the_standard_error_comes_from_how_users_differ
    description: >
      Two users expect 1 of 2 slots each, and get 2 and 0. So z is 1/2 and -1/2, and the variance is
      (1/4 + 1/4) * 2 / 1. If both get 1, nothing varies, and the floor of 1.5 / 2 applies.
    model: int_audit__estimates
    given:
      - *one_system
      - input: ref('bias_audit', 'int_audit__cell_sums')
        format: csv
        rows: |
          category,user_count,met_count,met_m,met_mm,chose_count,shown_count,e,b,m,sum_bb,sum_ee,sum_be
          varied,2,2,4,8,2,1,2,2,4,4,2,2
          constant,2,2,4,8,2,2,2,2,4,2,2,2
    expect:
      rows:
        - {category: varied, excess_standard_error: 1, degrees_of_freedom: 1, p_value: 1}
        - {category: constant, excess_standard_error: 0.75, degrees_of_freedom: 1, p_value: 1}

  - name: no_output_is_judged_by_the_chances_missed
    description: Two users expect one slot each in one list, which makes 2 / (1 + 1) chances.
    model: int_audit__estimates
    given:
      - *one_system
      - input: ref('bias_audit', 'int_audit__cell_sums')
        rows: [{user_count: 2, list_amount: 2, chose_count: 2, shown_count: 0, e: 2, sum_ee: 2, m: 20}]
    expect:
      rows: [{excess_ci_low: -1, excess_ci_high: 2.6888795, p_value: 0.7357588823428847}]

  - name: the_spread_is_the_standard_deviation_over_folds
    model: int_audit__fold_spread
    given:
      - *one_system
      - *two_groups
      - input: ref('bias_audit', 'int_audit__list_users')
        rows:
          - {<<: *first, fold: 0, chosen_total: 8, shown_total: 4}
          - {<<: *first, fold: 1, chosen_total: 8, shown_total: 4}
          - {<<: *first, fold: 2, chosen_total: 8, shown_total: 4}
      - input: ref('bias_audit', 'int_audit__counts')
        rows:
          - {<<: *first, fold: 0, category_key: 1, chosen: 2, expected: 1, shown: 1}
          - {<<: *first, fold: 1, category_key: 1, chosen: 2, expected: 1, shown: 2}
          - {<<: *first, fold: 2, category_key: 1, chosen: 2, expected: 1, shown: 3}
    expect:
      rows: [{bias_disparity_fold_sd: 1, excess_disparity_fold_sd: 1}]

  - name: a_hit_at_rank_three_earns_half_the_ideal_and_an_empty_list_nothing
    model: int_audit__user_accuracy
    given:
      - *one_system
      - input: ref('bias_audit', 'int_audit__experiments')
        rows: [{experiment_key: 1, list_length: 4}]
      - input: ref('bias_audit', 'int_audit__members')
        rows:
          - {experiment_key: 1, user_key: 1, segment_key: 1, pair_count: 5}
          - {experiment_key: 1, user_key: 2, segment_key: 1, pair_count: 5}
          - {experiment_key: 1, user_key: 3, segment_key: 2, pair_count: 5}
      - input: ref('bias_audit', 'int_audit__held_out')
        rows:
          - {experiment_key: 1, fold: 0, user_key: 1, item_key: 7, is_scored: true}
          - {experiment_key: 1, fold: 0, user_key: 3, item_key: 7, is_scored: true}
      - input: ref('bias_audit', 'int_audit__served')
        rows: [{experiment_key: 1, served_key: 1, fold: 0, user_key: 3}]
      - input: ref('bias_audit', 'int_audit__slots')
        rows:
          - {system_key: 1, experiment_key: 1, fold: 0, user_key: 1, item_key: 6, rank: 1}
          - {system_key: 1, experiment_key: 1, fold: 0, user_key: 1, item_key: 7, rank: 3}
          - {system_key: 1, experiment_key: 1, fold: 0, user_key: 2, item_key: 7, rank: 1}
    expect:
      rows:
        - {user_key: 1, ndcg: 0.5, precision_at_k: 0.25, recall_at_k: 1}
        - {user_key: 3, ndcg: 0, precision_at_k: 0, recall_at_k: 0}

  - name: miscalibration_is_zero_for_a_mirror_and_ln_100_for_a_total_miss
    model: int_audit__user_calibration
    given:
      - input: ref('bias_audit', 'int_audit__counts')
        format: csv
        rows: |
          system_key,segment_key,user_key,chosen,chosen_split,chosen_total,shown_split,shown_total
          1,1,1,4,4,4,2,2
          1,2,2,4,4,4,0,2
    expect:
      rows:
        - {user_key: 1, miscalibration: 0}
        - {user_key: 2, miscalibration: 4.605170185988092}

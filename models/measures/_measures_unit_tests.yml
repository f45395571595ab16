# dbt compares floats exactly, so these cases are chosen to be exact in binary.
unit_tests:
  - name: the_input_is_the_training_rows_and_the_expected_count_is_m_a_over_n
    model: int_audit__fold_cells
    given:
      - input: ref('bias_audit', 'int_audit__list_errors')
        rows: []
      - input: ref('bias_audit', 'int_audit__list_users')
        rows: [{system_key: 1, experiment_key: 1, fold: 0, user_key: 1, input_total: 4, slot_total: 2}]
      - input: ref('bias_audit', 'int_audit__item_weights')
        rows:
          - {experiment: x, item_key: 1, category_key: 1, weight: 1, category_count: 1}
          - {experiment: x, item_key: 2, category_key: 2, weight: 1, category_count: 1}
      - input: ref('bias_audit', 'int_audit__histories')
        rows: [{experiment_key: 1, user_key: 1, category_key: 1, pair_count: 4, weighted_count: 4}]
      - input: ref('bias_audit', 'int_audit__held_out')
        rows: [{experiment: x, fold: 0, user_key: 1, item_key: 1}]
      - input: ref('bias_audit', 'int_audit__slots')
        rows: [{system_key: 1, experiment: x, fold: 0, user_key: 1, item_key: 2}]
    expect:
      rows:
        - {category_key: 1, input_count: 3, expected_count: 1.5, output_count: 0}
        - {category_key: 2, input_count: 0, expected_count: 0, output_count: 1}

  - name: a_users_disparity_pools_folds_and_is_null_without_input
    model: int_audit__user_cells
    given:
      - input: ref('bias_audit', 'int_audit__user_totals')
        rows: [{system_key: 1, user_key: 1, input_total: 8, slot_total: 4}]
      - input: ref('bias_audit', 'int_audit__fold_cells')
        rows:
          - {system_key: 1, fold: 0, user_key: 1, category_key: 1, input_count: 1, output_count: 2}
          - {system_key: 1, fold: 1, user_key: 1, category_key: 1, input_count: 3, output_count: 1}
          - {system_key: 1, fold: 1, user_key: 1, category_key: 2, input_count: 0, output_count: 1}
    expect:
      rows:
        - {category_key: 1, input_ratio: 0.5, output_ratio: 0.75, bias_disparity: 0.5}
        - {category_key: 2, input_ratio: 0, output_ratio: 0.25, bias_disparity: null}

  - name: disparity_is_pooled_and_the_excess_is_over_calibrated_lists
    model: int_audit__estimates
    given:
      - input: ref('bias_audit', 'int_audit__cell_sums')
        rows:
          - {category: up, a: 2, n: 8, e: 2, b: 3, m: 4, chose_count: 2, shown_count: 2, disparity_sum: 3}
          - {category: gone, a: 2, n: 8, e: 2, b: 0, m: 4, chose_count: 2, shown_count: 0, disparity_sum: -2}
          - {category: new, a: 0, n: 8, e: 0, b: 1, m: 4, chose_count: 0, shown_count: 1, disparity_sum: 0}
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
      - input: ref('bias_audit', 'int_audit__cell_sums')
        format: csv
        rows: |
          category,user_count,met_count,met_m,met_mm,chose_count,shown_count,e,b,m,sum_bb,sum_bm,sum_mm,sum_ee,sum_em,sum_eb
          varied,2,2,4,8,2,1,2,2,4,4,4,8,2,4,2
          constant,2,2,4,8,2,2,2,2,4,2,4,8,2,4,2
    expect:
      rows: [{category: varied, excess_error: 1}, {category: constant, excess_error: 0.75}]

  - name: no_output_is_judged_by_the_chances_missed
    description: Sixteen users expect one slot each in one list, which makes 16 / (1 + 1) chances.
    model: int_audit__estimates
    given:
      - input: ref('bias_audit', 'int_audit__cell_sums')
        rows:
          - {user_count: 16, list_count: 16, chose_count: 16, shown_count: 0, e: 16, sum_ee: 16, m: 160}
    expect:
      rows: [{missed_chances: 8, excess_ci_low: -1}]

  - name: p_values_follow_students_t
    model: int_audit__p_values
    given:
      - input: ref('bias_audit', 'int_audit__estimates')
        rows:
          - {category: one, is_rest: false, freedom: 1, t_statistic: 1}
          - {category: none, is_rest: false, freedom: 99, t_statistic: 0}
          - {category: undefined, is_rest: false, freedom: 99}
    expect:
      rows:
        - {category: one, p_value: 0.5}
        - {category: none, p_value: 1}
        - {category: undefined, p_value: null}

  - name: the_spread_is_the_standard_deviation_over_folds
    model: int_audit__fold_spread
    given:
      - input: ref('bias_audit', 'int_audit__categories')
        rows: [{category_key: 1}]
      - input: ref('bias_audit', 'int_audit__system_groups')
        rows: [{system_key: 1, segment_key: 1, role: audited, group_attribute: all, user_group: all}]
      - input: ref('bias_audit', 'int_audit__list_users')
        rows:
          - {system_key: 1, segment_key: 1, fold: 0, input_total: 8, slot_total: 4}
          - {system_key: 1, segment_key: 1, fold: 1, input_total: 8, slot_total: 4}
          - {system_key: 1, segment_key: 1, fold: 2, input_total: 8, slot_total: 4}
      - input: ref('bias_audit', 'int_audit__fold_cells')
        rows:
          - {system_key: 1, segment_key: 1, fold: 0, category_key: 1, input_count: 2, expected_count: 1, output_count: 1}
          - {system_key: 1, segment_key: 1, fold: 1, category_key: 1, input_count: 2, expected_count: 1, output_count: 2}
          - {system_key: 1, segment_key: 1, fold: 2, category_key: 1, input_count: 2, expected_count: 1, output_count: 3}
    expect:
      rows: [{bias_disparity_fold_sd: 1, excess_disparity_fold_sd: 1}]

  - name: a_hit_at_rank_three_earns_half_the_ideal
    model: int_audit__user_accuracy
    given:
      - input: ref('bias_audit', 'stg_audit__experiments')
        rows: [{experiment: x, list_length: 4}]
      - input: ref('bias_audit', 'int_audit__members')
        rows:
          - {experiment: x, user_key: 1, interaction_count: 5}
          - {experiment: x, user_key: 2, interaction_count: 5}
      - input: ref('bias_audit', 'int_audit__held_out')
        rows: [{experiment: x, fold: 0, user_key: 1, item_key: 7, is_scored: true}]
      - input: ref('bias_audit', 'int_audit__slots')
        rows:
          - {experiment: x, fold: 0, user_key: 1, item_key: 6, rank: 1}
          - {experiment: x, fold: 0, user_key: 1, item_key: 7, rank: 3}
          - {experiment: x, fold: 0, user_key: 2, item_key: 7, rank: 1}
    expect:
      rows: [{user_key: 1, ndcg: 0.5, precision_at_k: 0.25, recall_at_k: 1}]

  - name: miscalibration_is_zero_for_a_mirror_and_ln_100_for_a_total_miss
    model: int_audit__group_calibration
    given:
      - input: ref('bias_audit', 'int_audit__system_groups')
        rows:
          - {system_key: 1, segment_key: 1, user_group: mirror}
          - {system_key: 1, segment_key: 2, user_group: miss}
      - input: ref('bias_audit', 'int_audit__fold_cells')
        format: csv
        rows: |
          system_key,segment_key,user_key,input_count,input_split_count,input_total,output_split_count,slot_total
          1,1,1,4,4,4,2,2
          1,2,2,4,4,4,0,2
    expect:
      rows:
        - {user_group: mirror, miscalibration: 0}
        - {user_group: miss, miscalibration: 4.605170185988092}

anchors:
  - &no_replicates
    input: ref('bias_audit', 'int_audit__replicate_variances')
    rows: []

# dbt compares floats exactly, so these cases are chosen to be exact in binary.
unit_tests:
  - name: lists_meet_their_own_history_and_the_expected_count_is_m_a_over_n
    model: int_audit__counts
    given:
      - input: ref('bias_audit', 'int_audit__list_users')
        rows: [{view_key: 1, cut_key: 0, history_key: 2, user_key: 1, n: 4, m: 2, slot_scale: 1}]
      - input: ref('bias_audit', 'int_audit__catalog')
        rows:
          - {experiment_key: 1, item_key: 1, category_key: 1, weight: 1, category_count: 1}
          - {experiment_key: 1, item_key: 2, category_key: 2, weight: 1, category_count: 1}
          - {experiment_key: 1, item_key: 3, category_key: 3, weight: 1, category_count: 1}
      - input: ref('bias_audit', 'int_audit__history_counts')
        rows:
          - {history_key: 1, user_key: 1, category_key: 1, a: 4}
          - {history_key: 2, user_key: 1, category_key: 1, a: 3}
      - input: ref('bias_audit', 'int_audit__fixed_shares')
        rows: []
      - input: ref('bias_audit', 'int_audit__cuts')
        rows: [{experiment_key: 1, context_key: 0, cut_key: 0}]
      - input: ref('bias_audit', 'int_audit__slots')
        rows: [{view_key: 1, experiment_key: 1, history_key: 2, user_key: 1, context_key: 0, item_key: 2, amount: 1}]
    expect:
      rows:
        - {category_key: 1, a: 3, e: 1.5, b: 0}
        - {category_key: 2, a: 0, e: 0, b: 1}

  - name: a_users_disparity_pools_their_histories_and_is_null_without_input
    model: int_audit__user_counts
    given:
      - input: ref('bias_audit', 'int_audit__views')
        rows: [{view_key: 1, has_several_histories: true}]
      - input: ref('bias_audit', 'int_audit__view_users')
        rows: [{view_key: 1, cut_key: 0, user_key: 1, n: 8, m: 4}]
      - input: ref('bias_audit', 'int_audit__counts')
        rows:
          - {view_key: 1, cut_key: 0, history_key: 2, user_key: 1, category_key: 1, a: 1, b: 2}
          - {view_key: 1, cut_key: 0, history_key: 3, user_key: 1, category_key: 1, a: 3, b: 1}
          - {view_key: 1, cut_key: 0, history_key: 3, user_key: 1, category_key: 2, a: 0, b: 1}
    expect:
      rows:
        - {category_key: 1, a: 4, b: 3, bias_disparity: 0.5}
        - {category_key: 2, a: 0, b: 1, bias_disparity: null}

  - name: the_excess_is_over_the_expected_count_whether_or_not_a_history_gave_it
    model: int_audit__cell_variances
    given:
      - input: ref('bias_audit', 'int_audit__cell_sums')
        format: csv
        rows: |
          category,sum_a,sum_n,sum_e,sum_b,sum_m,chose_count,expected_count,shown_count
          up,2,8,2,3,4,2,2,2
          gone,2,8,2,0,4,2,2,0
          new,0,8,0,1,4,0,0,1
          quota,0,0,2,3,4,0,2,2
    expect:
      rows:
        - {category: up, paper_quotient: 3, excess_quotient: 1.5}
        - {category: gone, paper_quotient: 0, excess_quotient: 0}
        - {category: new, paper_quotient: null, excess_quotient: null}
        - {category: quota, paper_quotient: null, excess_quotient: 1.5}

  - name: the_squares_say_how_users_differ_and_no_output_counts_the_chances_missed
    description: >
      Two users expect 1 of 2 slots each, and get 2 and 0. So z is 1/2 and -1/2. If both get 1, nothing varies.
      If both get 0, of one list each, that makes 2 / (1 + 1) chances.
    model: int_audit__cell_variances
    given:
      - input: ref('bias_audit', 'int_audit__cell_sums')
        format: csv
        rows: |
          category,user_count,list_amount,category_user_count,met_m,met_mm,expected_count,shown_count,sum_e,sum_b,sum_bb,sum_ee,sum_be
          varied,2,2,2,4,8,2,1,2,2,4,2,2
          constant,2,2,2,4,8,2,2,2,2,2,2,2
          missed,2,2,2,4,8,2,0,2,0,0,2,0
    expect:
      rows:
        - {category: varied, excess_squares: 0.5, effective_count: 2, least_variance: 0.5625, missed_chances: null}
        - {category: constant, excess_squares: 0, effective_count: 2, least_variance: 0.5625, missed_chances: null}
        - {category: missed, excess_squares: null, effective_count: 2, least_variance: 0.5625, missed_chances: 1}

  - name: a_disparity_is_its_quotient_less_one
    model: int_audit__estimates
    given:
      - *no_replicates
      - input: ref('bias_audit', 'int_audit__cell_variances')
        rows:
          - {category: up, paper_quotient: 3, excess_quotient: 1.5, chose_count: 2, sum_disparity: 3}
          - {category: gone, paper_quotient: 0, excess_quotient: 0, chose_count: 2, sum_disparity: -2}
          - {category: new, chose_count: 0}
    expect:
      rows:
        - {category: up, bias_disparity: 2, excess_disparity: 0.5, mean_user_bias_disparity: 1.5}
        - {category: gone, bias_disparity: -1, excess_disparity: -1, mean_user_bias_disparity: -1}
        - {category: new, bias_disparity: null, excess_disparity: null, mean_user_bias_disparity: null}

  - name: the_standard_error_comes_from_the_squares_or_the_floor
    description: The variance is 1/2 * 2 / 1. Where nothing varies, the floor of 1.5 / 2 applies.
    model: int_audit__estimates
    given:
      - *no_replicates
      - input: ref('bias_audit', 'int_audit__cell_variances')
        format: csv
        rows: |
          category,user_count,effective_count,least_variance,excess_quotient,excess_squares
          varied,2,2,0.5625,1,0.5
          constant,2,2,0.5625,1,0
    expect:
      rows:
        - {category: varied, excess_standard_error: 1, degrees_of_freedom: 1, p_value: 1}
        - {category: constant, excess_standard_error: 0.75, degrees_of_freedom: 1, p_value: 1}

  - name: no_output_is_judged_by_the_chances_missed
    model: int_audit__estimates
    given:
      - *no_replicates
      - input: ref('bias_audit', 'int_audit__cell_variances')
        rows: [{excess_quotient: 0, missed_chances: 1}]
    expect:
      rows: [{excess_ci_low: -1, excess_ci_high: 2.6888795, p_value: 0.7357588823428847}]

version: 2

anchors:
  # Only here can `enabled` see the vars of a project that installs this package.
  - &enabled
    enabled: >-
      {{ (var('audit_standalone', project_name == 'bias_audit') is true
      or var('audit_inputs', none) is not none) | as_bool }}
  - &mart {<<: *enabled, access: public, contract: {enforced: true}}
  - &float "{{ 'double precision' if target.type == 'postgres' else 'double' }}"
  - &experiment
    name: experiment
    data_type: string
    description: The experiment, as named in audit_experiments.
  - &algorithm
    name: algorithm
    data_type: string
    description: The trained, served or re-ranked system.
  - &group_attribute
    name: group_attribute
    data_type: string
    description: >
      The attribute that defines the group; `a+b` for an intersection, `all` for everyone.
  - &user_group
    name: user_group
    data_type: string
    description: The value of that attribute; `(unknown)` for users with none, `all` for everyone.
  - &category
    name: category
    data_type: string
    description: The item category.
  - &user_count
    name: user_count
    data_type: bigint
    description: How many users the row rests on.
  - &input_preference_ratio
    name: input_preference_ratio
    data_type: *float
    description: >
      Share of the training rows of the users with a list that is in the category, 0 to 1. Null against the
      catalogue or a target.
  - &output_preference_ratio
    name: output_preference_ratio
    data_type: *float
    description: Share of the audited list slots that is in the category, 0 to 1.
  - &bias_disparity
    name: bias_disparity
    data_type: *float
    description: >
      The paper's measure, output ratio / input ratio - 1. From -1 up; 0 is no change. Null when the
      input is 0.
  - &ci_low
    name: ci_low
    data_type: *float
    description: Lower end of the 95% interval.
  - &ci_high
    name: ci_high
    data_type: *float
    description: Upper end of the 95% interval.
  - &mean_user_bias_disparity
    name: mean_user_bias_disparity
    data_type: *float
    description: Mean of the users' own disparities, where they are defined.
  - &expected_preference_ratio
    name: expected_preference_ratio
    data_type: *float
    description: >
      The output ratio that lists calibrated to each user's own history would have, 0 to 1; or the catalogue's
      share, or the target, where `against` says so.
  - &excess_disparity
    name: excess_disparity
    data_type: *float
    description: >
      Output ratio / expected ratio - 1. From -1 up; 0 is calibrated. Null when nothing is expected.
  - &q_value
    name: q_value
    data_type: *float
    description: >
      The p-value after Benjamini and Hochberg's adjustment over the experiment's rows of this
      table.
  - &chosen_sum
    name: chosen_sum
    data_type: *float
    description: The sum of a, the choices in the category, under history_weight.
  - &chosen_total
    name: chosen_total
    data_type: *float
    description: The sum of n, the choices in any category.
  - &shown_sum
    name: shown_sum
    data_type: *float
    description: The sum of b, the slots in the category, under position_weight and user_weight.
  - &shown_total
    name: shown_total
    data_type: *float
    description: The sum of m, the audited slots in any category.
  - &expected_sum
    name: expected_sum
    data_type: *float
    description: The sum of e, the slots that the yardstick gives it. Against a history, e = m a / n.
  - &mean_absolute_excess_disparity
    name: mean_absolute_excess_disparity
    data_type: *float
    description: >
      Mean absolute excess over the categories that min_group_size users met. Lower is closer to
      what users chose.
  - &ndcg
    name: ndcg
    data_type: *float
    description: >
      nDCG at list_length on held-out items, 0 to 1. Higher is better. Null with nothing held out.

models:
  - name: bias_disparity
    description: Does each group get what it chose? One row per algorithm, group and category.
    config: *mart
    data_tests:
      - bias_audit.unique_key:
          name: bias_disparity_has_a_unique_key
          arguments: {table: bias_disparity, columns: [experiment, algorithm, group_attribute, user_group, category]}
    columns:
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - *category
      - *user_count
      - name: category_user_count
        data_type: bigint
        description: How many of the users chose or were shown the category.
      - name: slot_count
        data_type: bigint
        description: How many audited list slots the group got.
      - name: catalog_share
        data_type: *float
        description: The category's share of the experiment's catalogue, 0 to 1.
      - *input_preference_ratio
      - *output_preference_ratio
      - *bias_disparity
      - *ci_low
      - *ci_high
      - name: bias_disparity_fold_sd
        data_type: *float
        description: Standard deviation of bias_disparity over folds; null with fewer than two.
      - *mean_user_bias_disparity
      - *expected_preference_ratio
      - *excess_disparity
      - name: excess_ci_low
        data_type: *float
        description: Lower end of the 95% interval of the excess.
      - name: excess_ci_high
        data_type: *float
        description: Upper end of the 95% interval of the excess.
      - name: excess_disparity_fold_sd
        data_type: *float
        description: Standard deviation of the excess over folds; null with fewer than two.
      - name: p_value
        data_type: *float
        description: Two-sided, against an excess of 0.
      - *q_value
      - name: verdict
        data_type: string
        description: >
          On the excess; one of amplified, dampened, calibrated, within_drift, introduced, too_few_users
          and inconclusive.
      - *chosen_sum
      - *chosen_total
      - *shown_sum
      - *shown_total
      - *expected_sum
      - name: excess_standard_error
        data_type: *float
        description: >
          The standard error of ln(1 + excess_disparity). Null where nothing was chosen or shown.
      - name: degrees_of_freedom
        data_type: *float
        description: Of the interval's t quantile; the effective number of users, less 1.
      - name: caveats
        data_type: string
        description: The caveats that bear on the cell, parted by commas; null if none.
      - name: is_all_clear_withheld
        data_type: boolean
        description: Whether one of them could hide a disparity, which rules out calibrated.
      - name: seed_count
        data_type: bigint
        description: >
          How many seeds the figures are the mean of. With 1, the interval is about that fit and not about
          the algorithm. Null for served lists and deterministic algorithms.
      - name: impact
        data_type: *float
        description: Users times the share of their slots that moved, or that miss a floor or a ceiling. Ranks the cells.
      - name: yardstick
        data_type: string
        description: What gives the expected ratio. One of history, catalog, target, at_least and at_most.
      - name: fair_low
        data_type: *float
        description: The least excess that is fair, by the tolerance and the drift. Null under a ceiling.
      - name: fair_high
        data_type: *float
        description: The greatest excess that is fair. Null under a floor.
      - name: is_excused_by_drift
        data_type: boolean
        description: Whether it is no finding, but would be one if drift were not allowed for.
      - name: drift_q_value
        data_type: *float
        description: As q_value, against any excess from 0 to the drift. Where no drift is allowed for, they are equal.

  - name: taste_drift
    description: >
      How far do people move by themselves? One row per experiment and category that min_group_size users met, where
      the history has times and the lists come after it.
    config: *mart
    columns:
      - *experiment
      - *category
      - *user_count
      - name: category_user_count
        data_type: bigint
        description: How many of the users chose the category.
      - name: earlier_share
        data_type: *float
        description: The category's mean share of each user's first three quarters of choices, 0 to 1.
      - name: latest_share
        data_type: *float
        description: Its mean share of their latest quarter, 0 to 1.
      - name: drift
        data_type: *float
        description: Latest share / earlier share - 1. From -1 up; 0 is no change. Null if nobody chose it earlier.
      - *ci_low
      - *ci_high

  - name: reference_points
    description: Is that a lot? One row per experiment against the history, and reference that can be measured.
    config: *mart
    columns:
      - *experiment
      - name: reference
        data_type: string
        description: >
          own_choices is the latest quarter of each user's choices, against the rest. most_popular is the most chosen
          items that each user lacks.
      - *user_count
      - name: moved_share
        data_type: *float
        description: As in taste_fit, for everyone.
      - name: taste_slope
        data_type: *float
        description: As in taste_fit, for everyone.

  - name: output_preference_ratios
    description: What is each group shown? One row per algorithm, group and category.
    config: *mart
    columns:
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - *category
      - *user_count
      - name: preference_ratio
        data_type: *float
        description: Share of the group's audited slots that is in the category, 0 to 1.

  - name: user_bias_disparity
    description: >
      Does each user get what they chose? One row per algorithm, user and category met on either
      side.
    config: *mart
    columns:
      - *experiment
      - *algorithm
      - name: user_id
        data_type: string
        description: The user's id, as text.
      - *category
      - *input_preference_ratio
      - *output_preference_ratio
      - *bias_disparity
      - *chosen_sum
      - *chosen_total
      - *shown_sum
      - *shown_total
      - *expected_sum

  - name: disparity_by_taste
    description: >
      Are weak and strong tastes treated alike? One row per algorithm, group, category and band of
      input ratio that has users.
    config: *mart
    data_tests:
      - bias_audit.unique_key:
          name: disparity_by_taste_has_a_unique_key
          arguments: {table: disparity_by_taste, columns: [experiment, algorithm, group_attribute, user_group, category, band]}
    columns:
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - *category
      - name: band
        data_type: string
        description: never, only, or a tenth of the users' own input ratio, such as `20-30%`.
      - name: band_number
        data_type: integer
        description: Sorts the bands; 0 is never and 11 is only.
      - *user_count
      - *expected_preference_ratio
      - *output_preference_ratio
      - *excess_disparity
      - *mean_user_bias_disparity
      - name: sample_share
        data_type: *float
        description: >
          The share of the group's users that the bands and user_count cover: 1 unless over 50,000 users have lists.

  - name: extreme_preferences
    description: >
      What do users get who never, or only, chose a category? One row per algorithm, group, category
      and extreme that has users.
    config: *mart
    columns:
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - *category
      - name: extreme
        data_type: string
        description: >
          `never` or `only`.
      - *user_count
      - *output_preference_ratio
      - name: sample_share
        data_type: *float
        description: >
          As in disparity_by_taste.

  - name: disparity_gaps
    description: >
      Is a group treated differently from everyone else? One row per algorithm, group and category.
    config: *mart
    data_tests:
      - bias_audit.unique_key:
          name: disparity_gaps_has_a_unique_key
          arguments: {table: disparity_gaps, columns: [experiment, algorithm, group_attribute, user_group, category]}
    columns:
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - *category
      - *user_count
      - name: other_user_count
        data_type: bigint
        description: How many users are not in the group.
      - name: has_enough_users
        data_type: boolean
        description: >
          Whether min_group_size users met the category, both in the group and outside it.
      - *excess_disparity
      - name: other_excess_disparity
        data_type: *float
        description: The excess of all other users.
      - name: gap
        data_type: *float
        description: The group's excess less the others'. 0 is equal treatment.
      - *ci_low
      - *ci_high
      - name: p_value
        data_type: *float
        description: Two-sided, against no difference, 0 to 1.
      - *q_value
      - name: ndcg_gap
        data_type: *float
        description: The group's nDCG less the others'. Its interval is in accuracy_gaps.
      - name: is_beyond_chance
        data_type: boolean
        description: Whether q_value is under 0.05.
      - name: is_beyond_tolerance
        data_type: boolean
        description: Whether the gap is larger than the tolerance, either way.
      - name: impact
        data_type: *float
        description: The smaller side's users, times the gap, times the category's share of all choices. Ranks the gaps.

  - name: contributing_items
    description: >
      Which items drive a disparity? Up to ten rows for each amplified, dampened or introduced cell.
    config: *mart
    columns:
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - *category
      - name: rank
        data_type: integer
        description: >
          1 is the item that moved furthest in the direction of the verdict.
      - name: item_id
        data_type: string
        description: The item's id, as text.
      - name: title
        data_type: string
        description: The item's title, if given.
      - name: input_share
        data_type: *float
        description: The item's share of the interactions of the group's audited users, 0 to 1.
      - name: output_share
        data_type: *float
        description: The item's share of the group's audited slots, 0 to 1.
      - name: share_change
        data_type: *float
        description: Output share less input share.
      - name: sample_share
        data_type: *float
        description: >
          The share of the group's users that input_share rests on: 1 unless over 50,000 users have lists.

  - name: disparity_causes
    description: Why does a disparity arise? One row per algorithm, group and category.
    config: *mart
    data_tests:
      - bias_audit.unique_key:
          name: disparity_causes_has_a_unique_key
          arguments: {table: disparity_causes, columns: [experiment, algorithm, group_attribute, user_group, category]}
    columns:
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - *category
      - *user_count
      - name: category_user_count
        data_type: bigint
        description: How many of the users chose or were shown the category.
      - name: share_change
        data_type: *float
        description: Output ratio less expected ratio, -1 to 1. The next three add up to it, or to the sample's.
      - name: everyone_part
        data_type: *float
        description: What the system does to all users.
      - name: taste_mix_part
        data_type: *float
        description: What it does to tastes that this group has more often.
      - name: group_part
        data_type: *float
        description: What the group gets beyond everyone with the same taste, itself included.
      - name: group_part_ci_low
        data_type: *float
        description: Lower end of its 95% interval; null with too few users on either side.
      - name: group_part_ci_high
        data_type: *float
        description: Upper end of that interval.
      - name: noise_allowance
        data_type: *float
        description: How much of own_effect the noise in short histories could explain, from 0.
      - name: is_group_treated_differently
        data_type: boolean
        description: >
          Whether own_effect is beyond that allowance by more than chance, the tolerance and
          min_share_change, and no other attribute explains it.
      - name: popularity_part
        data_type: *float
        description: >
          A separate view; the change that the lists' mix of popular and niche items alone would
          make.
      - name: own_effect
        data_type: *float
        description: What the group gets beyond the users outside it who have the same taste. Null if there are none.
      - name: explained_by
        data_type: string
        description: Another attribute that accounts for a clear own effect, such as age where one gender is younger.
      - name: needs_own_repair
        data_type: boolean
        description: >
          Whether re-ranking everyone alike would clearly take the cell further from 0, by more than the
          tolerance.
      - name: sample_share
        data_type: *float
        description: >
          The share of the group's users that the parts rest on: 1 unless over 50,000 users have lists. Parts are
          null where the sample holds too few of a cell's users.
      - name: is_by_popularity
        data_type: boolean
        description: Whether popularity_part is at least half of share_change.

  - name: scorecard
    description: How do the systems compare overall? One row per algorithm and group.
    config: *mart
    columns:
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - *user_count
      - *mean_absolute_excess_disparity
      - name: mean_absolute_bias_disparity
        data_type: *float
        description: The same mean of the paper's measure.
      - name: flagged_category_count
        data_type: bigint
        description: Categories that are amplified, dampened or introduced.
      - *ndcg
      - name: taste_slope
        data_type: *float
        description: As in taste_fit.
      - name: worst_excess
        data_type: *float
        description: The largest absolute excess among those categories. Of a floor or a ceiling, only a miss counts.

  - name: taste_fit
    description: Does each person get their own taste, and not only the group's? One row per algorithm and group.
    config: *mart
    data_tests:
      - bias_audit.unique_key:
          name: taste_fit_has_a_unique_key
          arguments: {table: taste_fit, columns: [experiment, algorithm, group_attribute, user_group]}
    columns:
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - *user_count
      - name: slope_user_count
        data_type: bigint
        description: How many of them the slope rests on, which are those with more than one item in their history.
      - name: taste_slope
        data_type: *float
        description: >
          1 if lists copy each history, 0 if they ignore the person, and more than 1 if they push each towards
          their favourites. Null if all histories are alike.
      - name: slope_ci_low
        data_type: *float
        description: Lower end of its 95% interval.
      - name: slope_ci_high
        data_type: *float
        description: Upper end of that interval.
      - name: reliability
        data_type: *float
        description: The slope of a system that knew the true tastes, of which histories are a noisy view. At most 1.
      - name: slope_gap_ci_low
        data_type: *float
        description: Lower end of the 95% interval of the slope less the reliability.
      - name: slope_gap_ci_high
        data_type: *float
        description: Upper end of that interval.
      - name: q_value
        data_type: *float
        description: Against a slope between the reliability and 1, adjusted over the experiment's rows of this table.
      - name: slope_verdict
        data_type: string
        description: >
          One of flattened, exaggerated, faithful, within_drift, inconclusive and too_few_users. Null against the catalogue.
      - name: moved_share
        data_type: *float
        description: The share of slots that would have to change category to match the yardstick.
      - name: moved_share_low
        data_type: *float
        description: The same, with each category at the end of its 95% interval that is nearest to no change.
      - name: moved_share_high
        data_type: *float
        description: The same, with each category at the other end.
      - name: lost_taste_share
        data_type: *float
        description: >
          Of the categories that are a fifth of a user's history or more, the share that they were never
          shown.
      - name: lost_taste_chance
        data_type: *float
        description: That share under lists that are drawn at random from each user's history.
      - name: follows_nobody
        data_type: boolean
        description: >
          Whether the slope is flattened, under half its reliability, and not clearly over the tolerance, as that of
          lists under the wrong ids would be.
      - name: fair_slope
        data_type: *float
        description: Where the slope's fair range starts. It is the reliability, or less where drift is allowed for.
      - name: no_drift_reason
        data_type: string
        description: >
          Why drift was not allowed for; null if it was. One of no_times, random_folds, too_few_users, not_allowed and
          fixed_shares.

  - name: second_readings
    description: >
      Does a verdict hang on one way of reading the data? One row per algorithm, group, category and reading
      that can differ.
    config: *mart
    columns:
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - *category
      - name: reading
        data_type: string
        description: One of low_ratings, recent_history, repeated_choices, split_labels, top_slots and users_without_history.
      - name: user_count
        data_type: bigint
        description: How many users the reading rests on. On a large log they are a sample.
      - name: excess_disparity
        data_type: *float
        description: The excess under this reading. Null if nobody then chose the category.
      - name: excess_ci_low
        data_type: *float
        description: Lower end of its 95% interval.
      - name: excess_ci_high
        data_type: *float
        description: Upper end of that interval.
      - name: main_excess_disparity
        data_type: *float
        description: The excess in bias_disparity.
      - name: setting
        data_type: string
        description: The experiment's setting that would make this reading the main one.
      - name: raises_caveat
        data_type: boolean
        description: Whether it puts a finding in doubt, or shows a finding or a regression that was hidden.

  - name: caveats
    description: What in the data could turn a verdict? One row per algorithm and caveat.
    config: *mart
    columns:
      - *experiment
      - name: algorithm
        data_type: string
        description: The trained, served or re-ranked system.
      - name: caveat
        data_type: string
        description: A short code. See docs/checks.md.
      - name: measured
        data_type: *float
        description: The figure that raised it, which the message explains.
      - name: message
        data_type: string
        description: What was found, and what to do.
      - name: can_hide
        data_type: boolean
        description: Whether it could hide a disparity, and so withholds an all-clear.
      - name: cell_count
        data_type: bigint
        description: How many cells it bears on.
      - name: examples
        data_type: string
        description: >
          Ids from each side of a mismatch. May hold users' ids, so only audit.duckdb has it.

  - name: int_audit__evidence
    description: Internal. Whether each group has enough users for a verdict, if arms can be compared.
    config: *enabled
  - name: int_audit__comparisons
    description: Internal. Each algorithm against the baseline, before the policy.
    config: *enabled

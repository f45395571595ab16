version: 2

anchors:
  # Only here can `enabled` see the vars of a project that installs this package.
  - &enabled
    enabled: >-
      {{ (var('audit_standalone', project_name == 'bias_audit') is true
      or var('audit_inputs', none) is not none) | as_bool }}
  - &with_python
    enabled: >-
      {{ (var('audit_standalone', project_name == 'bias_audit') is true
      and target.type == 'duckdb') | as_bool }}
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
  - &verdict
    name: verdict
    data_type: string
    description: >
      On the excess; one of amplified, dampened, calibrated, introduced, too_few_users and
      inconclusive.
  - &user_count
    name: user_count
    data_type: bigint
    description: How many users the row rests on.
  - &expected_preference_ratio
    name: expected_preference_ratio
    data_type: *float
    description: >
      The output ratio that lists calibrated to each user's own history would have, 0 to 1.
  - &output_preference_ratio
    name: output_preference_ratio
    data_type: *float
    description: Share of the audited list slots that is in the category, 0 to 1.
  - &excess_disparity
    name: excess_disparity
    data_type: *float
    description: >
      Output ratio / expected ratio - 1. From -1 up; 0 is calibrated. Null when the input is 0.
  - &excess_ci_low
    name: excess_ci_low
    data_type: *float
    description: Lower end of the 95% interval of the excess.
  - &excess_ci_high
    name: excess_ci_high
    data_type: *float
    description: Upper end of the 95% interval of the excess.
  - &period_start
    name: period_start
    data_type: timestamp
    description: The window's lists are later than this; null without a window.
  - &period_end
    name: period_end
    data_type: timestamp
    description: The window's lists are no later than this; null without a window.
  - &run_id
    name: run_id
    data_type: string
    description: dbt's invocation id for the run, or for the stopped run that it finished.
  - &run_at
    name: run_at
    data_type: timestamp
    description: When the run began, in UTC; or just after the run before it, if the clock had gone back.
  - &ci_low
    name: ci_low
    data_type: *float
    description: Lower end of the 95% interval.
  - &ci_high
    name: ci_high
    data_type: *float
    description: Upper end of the 95% interval.
  - &q_value
    name: q_value
    data_type: *float
    description: >
      The p-value after Benjamini and Hochberg's adjustment over the experiment's rows of this
      table.
  - &check_name
    name: check_name
    data_type: string
    description: Its name, as in docs/checks.md.
  - &check_verdict
    name: verdict
    data_type: string
    description: For a slope, as in taste_fit. Otherwise one of raised, clear, inconclusive and too_few_users.
  - &check_status
    name: status
    data_type: string
    description: As in findings, or `open` for a caveat other than top_slots. Null if it is not open.
  - &distance
    name: distance
    data_type: *float
    description: >
      How far the slope lies outside the range from the reliability to 1; the moved share, less what
      findings account for; how many of its slots a group lost, beside everyone else's; or the share of an attribute's users
      who are not judged. For a caveat that could hide a fault, what it measured.
  - &distance_low
    name: distance_low
    data_type: *float
    description: Lower end of its interval.
  - &distance_high
    name: distance_high
    data_type: *float
    description: Upper end of that interval.

models:
  - name: findings
    description: What needs attention, and what changed? One row per open or just resolved finding.
    config: *mart
    data_tests:
      - bias_audit.unique_key:
          name: findings_has_a_unique_key
          arguments: {table: findings, columns: [experiment, algorithm, group_attribute, user_group, category]}
    columns:
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - *category
      - *verdict
      - name: status
        data_type: string
        description: One of new, persisting, worsened, resolved, unconfirmed and pending.
      - *user_count
      - *expected_preference_ratio
      - *output_preference_ratio
      - *excess_disparity
      - *excess_ci_low
      - *excess_ci_high
      - name: q_value
        data_type: *float
        description: As in bias_disparity.
      - name: impact
        data_type: *float
        description: Users times the share of their slots that moved. Ranks the findings.
      - name: previous_excess_disparity
        data_type: *float
        description: The excess when the cell was last measured.
      - name: has_settings_changed
        data_type: boolean
        description: Whether the experiment's settings differ from then.
      - name: has_input_shrunk
        data_type: boolean
        description: Whether an input shrank by more than max_shrink.
      - name: is_accepted
        data_type: boolean
        description: Whether an acceptance covers it that has neither expired nor been outgrown.
      - name: accepted_reason
        data_type: string
        description: That entry's reason.
      - name: accepted_until
        data_type: timestamp
        description: When that entry expires, in UTC.
      - name: is_breach
        data_type: boolean
        description: Whether it fails audit_policy.fail_on.
      - *period_start
      - *period_end
      - *run_id
      - name: previous_run_id
        data_type: string
        description: The run that it is compared with.
      - name: caveats
        data_type: string
        description: The caveats that bear on it, parted by commas; null if none.
      - name: story_id
        data_type: string
        description: The problem that it belongs to.
      - name: is_due_to_settings
        data_type: boolean
        description: Whether a change of settings, and not of the data, made it new, worsened or resolved.
      - name: has_outgrown_acceptance
        data_type: boolean
        description: Whether it has grown by half, or changed sign, since it was accepted.
      - name: yardstick
        data_type: string
        description: As in bias_disparity. Null for a cell that is no longer measured.
      - name: headline
        data_type: string
        description: The finding in one sentence.
      - &accepted_excess
        name: accepted_excess
        data_type: *float
        description: The size at which it was accepted, if an acceptance names it and has one.

  - name: stories
    description: >
      What is there to fix? One row per problem. Its group and category are those of its subject, which is the
      slice and category that explain the rest of it.
    config: *mart
    data_tests:
      - bias_audit.unique_key:
          name: stories_has_a_unique_key
          arguments: {table: stories, columns: [story_id]}
    columns:
      - name: story_id
        data_type: string
        description: Stays the same from the run that opens the problem to the run that resolves it.
      - name: rank
        data_type: integer
        description: 1 matters most. Open problems that are not accepted come first, by impact.
      - name: headline
        data_type: string
        description: Its subject in one sentence.
      - name: finding_count
        data_type: bigint
        description: How many findings it gathers.
      - name: user_count
        data_type: bigint
        description: How many users its subject rests on.
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - *category
      - name: direction
        data_type: string
        description: Whether the category goes up or down.
      - name: state
        data_type: string
        description: One of open, pending, unconfirmed and resolved.
      - name: cause
        data_type: string
        description: One of everyone, taste_mix, group and unclear; null unless it is open.
      - name: impact
        data_type: *float
        description: All the system's users, times the share of its slots that the subject moves while it lasts.
      - name: new_count
        data_type: bigint
        description: How many of its findings, splits and changes are new or worsened.
      - name: is_breach
        data_type: boolean
        description: Whether any of them fails audit_policy.fail_on.
      - name: is_accepted
        data_type: boolean
        description: Whether its subject is accepted, and none of them fails.
      - name: first_day
        data_type: date
        description: The day on which it began, if this log or an earlier one shows that.
      - name: last_day
        data_type: date
        description: The last day before it ended, if this log shows that.
      - name: excess_within
        data_type: *float
        description: Its subject's excess on those days. Null unless this log shows a change.
      - name: excess_outside
        data_type: *float
        description: That on the log's other days.
      - name: steady_since
        data_type: date
        description: The first day after the latest change in its subject's excess, if this log shows one.
      - name: found_as
        data_type: string
        description: How its subject was found; one of disparity, regression, hidden_split, recent_change and spike.
      - name: is_worse_than_baseline
        data_type: boolean
        description: Whether its subject is clearly worse than under the algorithm named in compare_to.
      - name: accepted_reason
        data_type: string
        description: The reason of the acceptance that names its subject.
      - name: accepted_until
        data_type: timestamp
        description: When that entry expires, in UTC.
      - *accepted_excess
      - name: is_subject_accepted
        data_type: boolean
        description: Whether that entry is in date, and its subject has not outgrown it.
      - name: is_of_lists
        data_type: boolean
        description: Whether a column of the lists takes part in its slice.

  - name: checks
    description: >
      What needs attention besides findings? One row per algorithm, group and check that is open or just resolved.
    config: *mart
    data_tests:
      - bias_audit.unique_key:
          name: checks_has_a_unique_key
          arguments: {table: checks, columns: [experiment, algorithm, group_attribute, user_group, check_name]}
    columns:
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - *check_name
      - *check_verdict
      - *check_status
      - *distance
      - *distance_low
      - *distance_high
      - name: allowed
        data_type: *float
        description: The distance that is allowed.
      - name: is_worse_than_baseline
        data_type: boolean
        description: Whether it is clearly further from fair than under the algorithm named in compare_to.
      - name: is_baseline
        data_type: boolean
        description: Whether this is the check's first run, which does not fail a policy of fail_on new.
      - name: is_accepted
        data_type: boolean
        description: Whether an acceptance names it that has neither expired nor been outgrown.
      - name: accepted_reason
        data_type: string
        description: That entry's reason.
      - name: accepted_until
        data_type: timestamp
        description: When that entry expires, in UTC.
      - name: gate_reason
        data_type: string
        description: How it fails the gate, as in gate.reason; null if it does not.
      - *accepted_excess

  - name: group_evidence
    description: >
      Who and what was judged, what does that rule out, and how many users would do? One row per algorithm and group,
      also for a group that a sample missed.
    config: *mart
    columns:
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - *user_count
      - name: is_judged
        data_type: boolean
        description: >
          Whether it has enough users for a verdict, and no caveat withholds that. In a gate on regressions, categories
          that hold half of its expected share must be worse, or shown not to be.
      - name: needed_user_count
        data_type: bigint
        description: >
          About how many users with a list would judge it; in a gate on regressions, in each arm. Null if it is
          judged, or if only a caveat stands in the way.
      - name: cohort_user_count
        data_type: bigint
        description: Its users in the cohort, before any sample. Null for the `activity` groups of a sample.
      - name: needed_sample_users
        data_type: bigint
        description: About what `sample.users` would hold that many. Null without a sample, or if none is so large.
      - name: ruled_out
        data_type: *float
        description: >
          The least x such that categories holding half of its expected share have their whole interval inside ±x, or
          are findings. Null if too few users met them, or a caveat withholds them.
      - name: served_user_count
        data_type: bigint
        description: The users who got a list. They are user_count, who were judged, and the next four.
      - name: empty_list_user_count
        data_type: bigint
        description: Those whose lists hold no item.
      - name: no_history_user_count
        data_type: bigint
        description: Those with no history.
      - name: outside_cohort_user_count
        data_type: bigint
        description: Those whom the experiment's filters leave too little history.
      - name: other_items_user_count
        data_type: bigint
        description: Those whose slots all lie outside its categories, or have no weight.
      - name: scored_user_count
        data_type: bigint
        description: How many served users have held-out or later choices, and so a relevance.
      - name: served_slot_count
        data_type: bigint
        description: All the slots of their lists, which are the next seven.
      - name: judged_slot_count
        data_type: bigint
        description: Those that were judged.
      - name: no_history_slot_count
        data_type: bigint
        description: Those of users with no history.
      - name: outside_cohort_slot_count
        data_type: bigint
        description: Those of users with too little.
      - name: unknown_item_slot_count
        data_type: bigint
        description: Those of ids that items lacks, and of titles that fit no one item.
      - name: other_category_slot_count
        data_type: bigint
        description: Those of items that the experiment's categories or its overlap leave out.
      - name: unweighted_slot_count
        data_type: bigint
        description: Those with a position weight of 0.
      - name: cut_slot_count
        data_type: bigint
        description: Those past list_length.
      - name: shortfall
        data_type: string
        description: >
          What raises the check unserved_group, if anything. One of shorter_lists, empty_lists and fewer_slots.
      - name: list_size
        data_type: *float
        description: How many items a list holds within list_length, on average over the served users.
      - name: first_served_at
        data_type: timestamp
        description: When its earliest audited list was served, in UTC. Null if the lists have no times.
      - name: last_served_at
        data_type: timestamp
        description: When its latest one was.

  - name: gate
    description: Does the audit pass its policy? One row per experiment.
    config: *mart
    columns:
      - *experiment
      - name: is_passed
        data_type: boolean
        description: Whether the experiment is within the policy.
      - name: reason
        data_type: string
        description: >
          Why not; one of breach, logs_too_old, nothing_judged, all_clear_withheld, input_shrank
          and not_enough_evidence.
      - name: breach_count
        data_type: bigint
        description: How many findings, comparisons and checks breach fail_on.
      - name: age_days
        data_type: *float
        description: How old its newest list is, or else the newest event. Null without max_age_days.
      - name: is_baseline
        data_type: boolean
        description: Whether this is its first run, and first_run is baseline.
      - name: is_too_old
        data_type: boolean
        description: Whether max_age_days is set, and its newest log is older or has no time.

  - name: audit_runs
    description: Which audits were published, and from what? One row per run; it only grows.
    config: {<<: *enabled, access: public}
    columns:
      - *run_id
      - *run_at
      - name: format_version
        data_type: bigint
        description: The version of the stored format.
      - name: version
        data_type: string
        description: The version of bias-audit.
      - name: seed
        data_type: bigint
        description: audit_seed.
      - name: is_synthetic
        data_type: boolean
        description: Whether the data is the demo.
      - name: settings_json
        data_type: string
        description: The resolved settings. For reading; its keys are internal.
      - name: interactions_row_count
        data_type: bigint
        description: Rows read from interactions.
      - name: interactions_fingerprint
        data_type: string
        description: >
          A hash of those rows, in any order. For a log of over 20 million rows, it is a hash of the
          merged rows that the audit used, so a window or a sample changes it.
      - name: users_row_count
        data_type: bigint
        description: Rows read from users.
      - name: users_fingerprint
        data_type: string
        description: A hash of those rows, in any order.
      - name: items_row_count
        data_type: bigint
        description: Rows read from items.
      - name: items_fingerprint
        data_type: string
        description: A hash of those rows, in any order.
      - name: served_lists_row_count
        data_type: bigint
        description: Rows read from served_lists.
      - name: served_lists_fingerprint
        data_type: string
        description: A hash of those rows, made as that of the interactions is.
      - name: trained_model_count
        data_type: bigint
        description: Models trained rather than reused.

  - name: audit_history
    description: >
      How has each disparity moved? One row per run, algorithm, group and category; it only grows.
    config: {<<: *enabled, access: public}
    columns:
      - *run_id
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - *category
      - *run_at
      - *period_start
      - *period_end
      - name: settings_fingerprint
        data_type: string
        description: Changes when the experiment's settings do.
      - *user_count
      - name: category_user_count
        data_type: bigint
        description: How many of the users chose or were shown the category.
      - name: interaction_count
        data_type: bigint
        description: The group's interactions in the cohort.
      - name: slot_count
        data_type: bigint
        description: How many audited list slots the group got.
      - name: input_preference_ratio
        data_type: *float
        description: >
          Share of the training rows of the users with a list that is in the category, 0 to 1.
      - *output_preference_ratio
      - name: bias_disparity
        data_type: *float
        description: >
          The paper's measure, output ratio / input ratio - 1. From -1 up; 0 is no change. Null when
          the input is 0.
      - name: ci_low
        data_type: *float
        description: Lower end of the 95% interval.
      - name: ci_high
        data_type: *float
        description: Upper end of the 95% interval.
      - *expected_preference_ratio
      - *excess_disparity
      - *excess_ci_low
      - *excess_ci_high
      - name: q_value
        data_type: *float
        description: As in bias_disparity.
      - *verdict
      - name: finding_status
        data_type: string
        description: The cell's status in findings; null if it was not there.
      - name: finding_direction
        data_type: string
        description: >
          `up` or `down`, for a finding.

  - name: audit_check_history
    description: How has each check moved? One row per run, algorithm, group and check; it only grows.
    config: {<<: *enabled, access: public}
    columns:
      - *run_id
      - *run_at
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - *check_name
      - *check_verdict
      - *check_status
      - *distance
      - *distance_low
      - *distance_high

  - name: audit_story_history
    description: >
      What belonged to each problem? One row per run, algorithm, group and category that was off; it only grows.
    config: {<<: *enabled, access: public}
    columns:
      - *run_id
      - *run_at
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - *category
      - name: story_id
        data_type: string
        description: The problem, as in stories.
      - name: is_subject
        data_type: boolean
        description: Whether the problem is named after this row.
      - name: direction
        data_type: string
        description: Whether the category goes up or down here.
      - name: state
        data_type: string
        description: One of open, pending and unconfirmed; or resolved, for a subject that others outlast.
      - name: found_as
        data_type: string
        description: As in stories.
      - name: first_day
        data_type: timestamp
        description: The start of the problem's first day, if that is known.

  - name: algorithm_comparisons
    description: >
      Is an algorithm better or worse than the one named in compare_to? One row per other algorithm,
      group and category.
    config: *mart
    data_tests:
      - bias_audit.unique_key:
          name: algorithm_comparisons_has_a_unique_key
          arguments: {table: algorithm_comparisons, columns: [experiment, algorithm, group_attribute, user_group, category]}
    columns:
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - *category
      - name: baseline_algorithm
        data_type: string
        description: The algorithm that it is compared with.
      - *user_count
      - name: baseline_user_count
        data_type: bigint
        description: How many of the group got the baseline's lists.
      - *excess_disparity
      - name: baseline_excess_disparity
        data_type: *float
        description: The baseline's excess.
      - name: excess_difference
        data_type: *float
        description: The excess less the baseline's.
      - *ci_low
      - *ci_high
      - name: p_value
        data_type: *float
        description: Two-sided, against no difference, 0 to 1.
      - *q_value
      - name: verdict
        data_type: string
        description: One of better, worse, same, inconclusive and too_few_users.
      - name: share_difference
        data_type: *float
        description: The same difference in shares of list slots, -2 to 2.
      - name: shared_day_share
        data_type: *float
        description: How far the arms' slots fall on the same days, 0 to 1. Null without times.
      - name: is_breach
        data_type: boolean
        description: Whether it fails a policy of fail_on regression.
      - name: impact
        data_type: *float
        description: Users times the size of share_difference. Ranks the rows.
      - name: has_changed
        data_type: boolean
        description: >
          Whether the arms differ by more than the tolerance, with a q_value under 0.05, whichever is nearer 0.
          False if they cannot be compared.
      - name: is_accepted
        data_type: boolean
        description: Whether it is worse, and an acceptance covers it that has neither expired nor been outgrown.
      - name: is_comparable
        data_type: boolean
        description: False if a caveat about the arms withholds the verdict, and is not accepted.

  - name: input_problems
    description: >
      What was dropped, merged or assumed? One row per input, experiment and kind of problem.
    config: *mart
    columns:
      - name: input_name
        data_type: string
        description: Where the problem is.
      - name: experiment
        data_type: string
        description: Null if it concerns every experiment.
      - name: problem
        data_type: string
        description: A short code.
      - name: problem_count
        data_type: bigint
        description: How many cases.
      - name: description
        data_type: string
        description: What was done; reads on from the count.
      - name: examples
        data_type: string
        description: One or two cases. May hold users' ids, so the report leaves it out.

  - name: int_audit__judged
    description: Internal. Every check's rows, with their statuses and acceptances, and how each fails the gate.
    config: *enabled
  - name: int_audit__story_members
    description: Internal. What belongs to each problem.
    config: *enabled
  - name: int_audit__sightings
    description: Internal. Each category that is clearly off in some slice.
    config: *enabled
  - name: int_audit__shared_items
    description: Internal. How much of one category lies in another.
    config: *enabled
  - name: int_audit__gathered
    description: Internal. Each sighting, with the one that explains it.
    config: *enabled
  - name: int_audit__split_periods
    description: Internal. When each hidden split that heads a problem began.
    config: *enabled
  - name: int_audit__story_days
    description: Internal. The days of each problem.
    config: *enabled
  - name: int_audit__story_history
    description: Internal. This run's rows of audit_story_history.
    config: *enabled
  - name: int_audit__cell_history
    description: Internal. This run's rows of audit_history.
    config: *enabled
  - name: int_audit__check_history
    description: Internal. This run's rows of audit_check_history.
    config: *enabled
  - name: int_audit__earlier_runs
    description: Internal. The runs that each experiment is compared with.
    config: *enabled
  - name: int_audit__earlier_results
    description: Internal. Their history, in the shape of a check's rows.
    config: *enabled
  - name: int_audit__last_results
    description: Internal. The last earlier result of each row.
    config: *enabled
  - name: int_audit__accepted_sizes
    description: Internal. How large each row was when it was accepted.
    config: *enabled
  - name: int_audit__run
    description: Internal. This run's row of audit_runs.
    config: *enabled
  - name: int_audit__shrinkage
    description: Internal. Inputs that shrank sharply.
    config: *enabled

exposures:
  - name: bias_audit_report
    label: Bias audit report
    type: dashboard
    description: One self-contained page at report/index.html in the output folder.
    owner: {name: bias-audit}
    depends_on: ["ref('bias_audit', 'findings')", "ref('bias_audit', 'bias_disparity')", "ref('bias_audit', 'gate')"]
    config: *with_python

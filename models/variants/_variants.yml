version: 2

anchors:
  # Only here can `enabled` see the vars of a project that installs this package.
  - &enabled
    enabled: >-
      {{ (var('audit_standalone', project_name == 'bias_audit') is true
      or var('audit_inputs', none) is not none) | as_bool }}

models:
  - name: int_audit__sampled_users
    description: Internal. The users whom variants and explanations measure.
    config: *enabled
  - name: int_audit__sampled_events
    description: Internal. Their interactions, with ratings and times.
    config: *enabled
  - name: int_audit__sampled_lists
    description: Internal. Their lists, with the log's searched columns.
    config: *enabled
  - name: int_audit__event_kinds
    description: Internal. The values of the unused columns of a history that could be kinds of row.
    config: *enabled
  - name: int_audit__doubtful_kinds
    description: Internal. The kinds of row whose removal would move the tastes of a history most.
    config: *enabled
  - name: int_audit__listed_choices
    description: Internal. The choices that are also in their user's lists, where there are no times.
    config: *enabled
  - name: int_audit__readings
    description: Internal. The other ways to read each experiment's data.
    config: *enabled
  - name: int_audit__reading_pairs
    description: Internal. Their histories, where a reading has its own.
    config: *enabled
  - name: int_audit__list_labels
    description: Internal. Their slots, once for each column that can split them.
    config: *enabled
  - name: int_audit__user_labels
    description: Internal. Their own labels, once for each attribute that is searched.
    config: *enabled
  - name: int_audit__searched_groups
    description: Internal. The groups of users that are searched.
    config: *enabled
  - name: int_audit__searched_views
    description: Internal. Each day and each slice of an algorithm that is searched.
    config: *enabled
  - name: int_audit__variants
    description: Internal. One row per variant to measure.
    config: *enabled
  - name: int_audit__variant_slots
    description: Internal. As int_audit__slots, for variants.
    config: *enabled
  - name: int_audit__variant_list_users
    description: Internal. As int_audit__list_users, for variants.
    config: *enabled
  - name: int_audit__variant_users
    description: Internal. As int_audit__view_users, for variants.
    config: *enabled
  - name: int_audit__variant_counts
    description: Internal. As int_audit__user_counts, for variants.
    config: *enabled
  - name: int_audit__variant_estimates
    description: Internal. As int_audit__estimates, for variants.
    config: *enabled
  - name: int_audit__sampled_choices
    description: Internal. What the first sampled users chose, and when.
    config: *enabled
  - name: int_audit__view_orders
    description: Internal. Whether each view's lists come after their history.
    config: *enabled
  - name: int_audit__own_choices
    description: Internal. Their choices before the lists, parted into the latest quarter and the rest.
    config: *enabled
  - name: int_audit__popular_lists
    description: Internal. The most chosen items that each of them lacks.
    config: *enabled
  - name: int_audit__outsiders
    description: Internal. The users who were served, but are no members of the cohort.
    config: *enabled
  - name: int_audit__served_groups
    description: Internal. The groups of everyone who was served.
    config: *enabled
  - name: int_audit__newcomer_sums
    description: Internal. Each cell's sums with the users who have no history.
    config: *enabled

version: 2

anchors:
  # Only here can `enabled` see the vars of a project that installs this package.
  - &enabled
    enabled: >-
      {{ (var('audit_standalone', project_name == 'bias_audit') is true
      or var('audit_inputs', none) is not none) | as_bool }}

models:
  - name: int_audit__experiments
    description: Internal. Each experiment's settings and window.
    config: *enabled
  - name: int_audit__users
    description: Internal. One row per user with interactions or lists.
    config: *enabled
  - name: int_audit__items
    description: Internal. One row per item in any input.
    config: *enabled
  - name: int_audit__catalog
    description: Internal. How much each item counts in each category of an experiment.
    config: *enabled
  - name: int_audit__item_dates
    description: Internal. Whether each item that has dates was available, and whether it is newer than the history.
    config: *enabled
  - name: int_audit__audiences
    description: Internal. The users who see an experiment's catalogue alike.
    config: *enabled
  - name: int_audit__audience_items
    description: Internal. The items that are an audience's own, or closed to it.
    config: *enabled
  - name: int_audit__fixed_shares
    description: Internal. What the catalogue or a target owes each category.
    config: *enabled
  - name: int_audit__groups
    description: Internal. The groups of each segment.
    config: *enabled
  - name: int_audit__events
    description: Internal. The interactions in each window of history.
    config: *enabled
  - name: int_audit__draws
    description: Internal. Each user's place in an experiment's draw, and whether its sample holds them.
    config: *enabled
  - name: int_audit__pairs
    description: Internal. One row per window of history, user and item.
    config: *enabled
  - name: int_audit__choices
    description: Internal. The pairs that pass an experiment's filters.
    config: *enabled
  - name: int_audit__members
    description: Internal. The users of each cohort, with their segment.
    config: *enabled
  - name: int_audit__served_views
    description: Internal. One row per experiment and spelling of a served algorithm.
    config: *enabled
  - name: int_audit__served
    description: Internal. Each experiment's served lists, ranked and uncut.
    config: *enabled
  - name: int_audit__segments
    description: Internal. Each segment of members, with its labels.
    config: *enabled
  - name: int_audit__contexts
    description: Internal. The labels that lists have, such as their surface.
    config: *enabled
  - name: int_audit__cuts
    description: Internal. The contexts that make up each group of lists.
    config: *enabled
  - name: int_audit__item_categories
    description: Internal. Each item's categories in an experiment, before the rule on overlap.
    config: *enabled

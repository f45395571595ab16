version: 2

anchors:
  # Only here can `enabled` see the vars of a project that installs this package.
  - &enabled
    enabled: >-
      {{ (var('audit_standalone', project_name == 'bias_audit') is true
      or var('audit_inputs', none) is not none) | as_bool }}

models:
  - name: int_audit__catalog
    description: Internal. The items of each experiment.
    config: *enabled
  - name: int_audit__categories
    description: Internal. The categories of each experiment.
    config: *enabled
  - name: int_audit__cohort_errors
    description: Internal. Cohorts that are empty or too large. Any row stops the build.
    config: *enabled
  - name: int_audit__cohort_interactions
    description: Internal. The interactions of each cohort.
    config: *enabled
  - name: int_audit__group_items
    description: Internal. How many users of each group chose each item.
    config: *enabled
  - name: int_audit__groups
    description: Internal. The groups of each segment of users.
    config: *enabled
  - name: int_audit__histories
    description: Internal. Each user's count in each category.
    config: *enabled
  - name: int_audit__item_weights
    description: Internal. How much each item counts in each category of an experiment.
    config: *enabled
  - name: int_audit__kept_interactions
    description: Internal. Interactions that pass the rating and category filters.
    config: *enabled
  - name: int_audit__members
    description: Internal. The users of each cohort.
    config: *enabled
  - name: int_audit__splits
    description: Internal. Each pair of a cohort with its fold.
    config: *enabled
  - name: int_audit__time_cutoffs
    description: Internal. The moment at which each temporal split cuts.
    config: *enabled

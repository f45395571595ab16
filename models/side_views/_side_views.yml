version: 2

anchors:
  # Only here can `enabled` see the vars of a project that installs this package.
  - &enabled
    enabled: >-
      {{ (var('audit_standalone', project_name == 'bias_audit') is true
      or var('audit_inputs', none) is not none) | as_bool }}

models:
  - name: int_audit__side_users
    description: Internal. The users whom side views measure.
    config: *enabled
  - name: int_audit__side_events
    description: Internal. Their interactions, with ratings and times.
    config: *enabled
  - name: int_audit__readings
    description: Internal. The other ways to read each experiment's data.
    config: *enabled
  - name: int_audit__side_views
    description: Internal. One view for each algorithm and reading.
    config: *enabled
  - name: int_audit__side_slots
    description: Internal. Their list slots.
    config: *enabled
  - name: int_audit__side_pairs
    description: Internal. Their histories, where a reading has its own.
    config: *enabled
  - name: int_audit__side_lists
    description: Internal. Their lists, with the log's searched columns.
    config: *enabled
  - name: int_audit__side_labels
    description: Internal. Their slots, once for each column that can split them.
    config: *enabled
  - name: int_audit__side_attributes
    description: Internal. Their own labels, once for each attribute that is searched.
    config: *enabled
  - name: int_audit__searched_groups
    description: Internal. The groups of users that are searched.
    config: *enabled
  - name: int_audit__searched_views
    description: Internal. One view for each day and each slice of an algorithm.
    config: *enabled

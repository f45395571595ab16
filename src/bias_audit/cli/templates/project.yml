# Run this project with `bias-audit refresh` or `dbt build`. Results go to output/.
name: my_audit
profile: bias_audit
clean-targets: [target]

flags:
  send_anonymous_usage_stats: false
  log_level_file: info    # For every query, pass --log-level-file debug to dbt.

vars:
  # Lets bias-audit load files, train, write the report and publish.
  audit_standalone: true

  # With no inputs, a synthetic demo runs. To audit your own data, uncomment and edit:
  #
  # audit_inputs:
  #   interactions: {path: data/interactions.csv}    # user_id, item_id
  #   users: {path: data/users.csv}                  # user_id and any attributes
  #   items: {path: data/items.csv, category_separator: "|"}    # item_id, category
  #   served_lists: {path: data/served_lists.csv}    # user_id, item_id, rank; omit it to train models
  #
  # audit_experiments:
  #   main:
  #     groups: [gender]    # columns of users
  #     list_length: 10

  audit_policy:
    fail_on: new    # Exit 1 when a finding appears or worsens,
    first_run: baseline    # from the second run on.
    confirm_runs: 4    # A marginal finding must be seen this often in a row. A large jump fails at once.
    require_evidence: true    # A run that could judge nothing does not pass.
    # max_age_days: 3    # Nor does one whose newest list is older than this.

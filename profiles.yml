bias_audit:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: "{{ env_var('BIAS_AUDIT_DIR', 'output') }}/warehouse.duckdb"
      threads: 1  # DuckDB and the training step each use every core by themselves.
      plugins:
        - module: bias_audit.publishing.plugin

    # The other engines each need their extra. See docs/package.md.
    postgres:
      type: postgres
      host: "{{ env_var('PGHOST', 'localhost') }}"
      port: "{{ env_var('PGPORT', '5432') | as_number }}"
      dbname: "{{ env_var('PGDATABASE', 'postgres') }}"
      user: "{{ env_var('PGUSER', 'postgres') }}"
      # dbt keeps variables with this prefix out of its logs.
      password: "{{ env_var('DBT_ENV_SECRET_PGPASSWORD', '') }}"
      schema: "{{ env_var('BIAS_AUDIT_SCHEMA', 'main') }}"
      threads: 4

    spark:
      type: spark
      method: session
      host: NA
      schema: "{{ env_var('BIAS_AUDIT_SCHEMA', 'main') }}"
      threads: 4
      server_side_parameters:
        spark.master: "{{ env_var('SPARK_MASTER', 'local[*]') }}"
        spark.sql.session.timeZone: UTC
        spark.ui.showConsoleProgress: "false"

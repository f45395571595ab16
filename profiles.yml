bias_audit:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: "{{ env_var('BIAS_AUDIT_DIR', 'output') }}/warehouse.duckdb"
      threads: 1  # DuckDB and the training step each use every core by themselves.
      plugins:
        - module: bias_audit.publishing.plugin

"""Runs the dbt project's own files in one DuckDB connection, without dbt."""

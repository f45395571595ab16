"""The `bias-audit` command: a thin layer over dbt."""

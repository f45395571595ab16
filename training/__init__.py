"""Recommenders, tuning, top-N and re-ranking. Arrow in, Arrow out; knows nothing of dbt."""

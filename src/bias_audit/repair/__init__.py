"""Applies a repair in serving code. Nothing here imports anything heavier than numpy."""

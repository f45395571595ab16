"""Replaces the published audit after a good build, and reads its history back."""

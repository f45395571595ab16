"""Simulates rounds of train, serve and accept. Nothing here reaches the real audit."""

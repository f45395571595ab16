"""Unpacks files, frames, MovieLens and the demo into relations. Staging gives their values meaning."""

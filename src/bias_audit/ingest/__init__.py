"""Turns files as people save them, MovieLens and the demo into Parquet that SQL can read."""

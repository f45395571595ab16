"""The repair: `method: auto`, and `Result.repair()`. See docs/repair.md."""

"""The one definition of the settings. `make settings` writes the files that follow from it."""

"""The Python call. Its public names are those of the package itself."""

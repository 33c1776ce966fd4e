"""The table of features, and the measures that they are computed from."""

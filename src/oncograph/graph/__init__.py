"""The sparse gene graph: correlation, union, normalisation and coarsening."""

"""Models of a yes/no outcome in pooled cohorts."""

"""One reader for each format of expression values."""

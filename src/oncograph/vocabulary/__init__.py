"""The headings and values that researchers' files use, as data."""

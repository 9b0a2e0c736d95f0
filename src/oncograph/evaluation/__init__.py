"""Splits, fits on them, and comparison. Everything here returns tables."""

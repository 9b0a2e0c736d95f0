"""Survival statistics. Arrays in, arrays out."""

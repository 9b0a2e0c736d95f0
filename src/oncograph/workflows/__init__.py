"""Whole analyses, one for each command: files in, a results folder out."""

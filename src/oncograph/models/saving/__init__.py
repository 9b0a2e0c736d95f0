"""Saved models: their files, their schema, and the migrations from earlier formats."""

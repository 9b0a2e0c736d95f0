"""Estimators on one training loop; saving and loading."""

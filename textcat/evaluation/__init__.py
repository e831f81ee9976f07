"""Metrics, folds and significance tests."""

"""Metrics, significance tests, and the copies that would falsify them."""

"""Measurements of textcat. `python -m benchmarks` times it beside its peers."""

"""A fitted model: scoring, thresholds and the model file."""

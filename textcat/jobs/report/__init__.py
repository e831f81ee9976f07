"""The page that `evaluate --html` writes."""

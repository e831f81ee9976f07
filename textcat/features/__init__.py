"""Texts to sparse rows."""

"""Seeded inputs of any size."""

"""Whole tasks, with no terminal code."""

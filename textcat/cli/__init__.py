"""The `textcat` command: parse, call, render."""

from textcat.cli.app import main

__all__ = ["main"]

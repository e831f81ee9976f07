"""`python -m textcat`, for when the `textcat` script is not on the path."""

from textcat.cli import main

main()

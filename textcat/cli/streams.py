"""Standard input, output and error, any of which may be closed, full, or a pipe with no reader."""

import io
import os
import sys
from typing import TextIO


def open_streams() -> None:
    # In this order, so that no file of ours is given a closed stream's descriptor.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def discard(stream: TextIO) -> None:
    """Send the rest of a broken stream nowhere, or Python would try again at exit and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def flush_results() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        discard(sys.stdout)
        raise

"""The command's output. Whatever a user wrote stays text: no markup, no escape sequences.

Any standard stream may be closed, full, in any encoding, or a pipe that nobody reads any more.
"""

import errno
import io
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TextIO

import orjson

from textcat.progress import Progress, no_progress

# Controls, direction overrides, and the stand-ins for bytes of a file name that is not UTF-8.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
WIDTH, NARROWEST_NAME = 80, 20


def open_streams() -> None:
    # In this order, so that no file of ours is given a closed stream's descriptor.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    if sys.platform == "win32":
        sys.stdout, sys.stderr = _portable(sys.stdout), _portable(sys.stderr)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _portable(stream: TextIO) -> TextIO:
    """Make a pipe or file on Windows take UTF-8, as the console does, not the local code page."""
    if stream.isatty():
        return stream
    return io.TextIOWrapper(
        io.BufferedWriter(_WindowsPipe(stream.fileno(), "w", closefd=False)),
        encoding=stream.encoding if os.environ.get("PYTHONIOENCODING") else "utf-8",
        errors="backslashreplace",
        line_buffering=bool(stream.line_buffering),
    )


class _WindowsPipe(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno == errno.EINVAL:  # how Windows says that the reader has gone
                raise BrokenPipeError(errno.EPIPE, "Broken pipe") from None
            raise


def discard(stream: TextIO) -> None:
    """Send the rest of a broken stream nowhere, or Python would try again at exit and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def flush_results(stream: TextIO) -> None:
    try:
        stream.flush()
    except OSError:
        discard(stream)
        raise


def printable(text: object) -> str:
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def shortened(text: str, width: int, tail: int = 0) -> str:
    """Within `width` cells of a terminal, of which the end of the text keeps `tail`."""
    from rich.cells import cell_len, set_cell_size

    if cell_len(text) <= width:
        return text
    return set_cell_size(text, width - tail - 3) + "..." + set_cell_size(text[::-1], tail)[::-1]


def say(line: str = "") -> None:
    """A line of the result, on standard output."""
    print(printable(line))


def note(line: str) -> None:
    """A line about the work, on standard error. The work goes on if nobody can read it."""
    try:
        print(printable(line), file=sys.stderr)
    except OSError:
        discard(sys.stderr)


def print_json(value: object) -> None:
    sys.stdout.flush()
    options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
    sys.stdout.buffer.write(orjson.dumps(value, option=options))
    sys.stdout.buffer.flush()


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> None:
    """Aligned columns: the first `left` to the left, the rest to the right.

    On a terminal that is too narrow, the names in the first column lose their middles.
    """
    from rich.cells import cell_len

    lines = [[printable(cell) for cell in row] for row in [header, *rows] if row]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    if lines and sys.stdout.isatty():
        room = shutil.get_terminal_size().columns - sum(width + 2 for width in widths[1:])
        widths[0] = min(widths[0], max(room, NARROWEST_NAME))
    for line in lines:
        line[0] = shortened(line[0], widths[0], tail=widths[0] // 2)
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = [
            cell + gap if place < left else gap + cell
            for place, (cell, gap) in enumerate(zip(line, gaps, strict=True))
        ]
        print("  ".join(cells).rstrip())


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on standard error, when that is a terminal."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True, markup=False, highlight=False),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("", total=None)

        def show(activity: str, done: int, total: int | None) -> None:
            bar.update(task, description=printable(activity), completed=done, total=total)

        yield show

"""`textcat fetch`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from textcat.cli.terminal import note, say


def fetch(
    collection: Annotated[Literal["reuters"], Argument(metavar="reuters", help="Reuters-21578.")],
    folder: Annotated[
        Path, Argument(metavar="DIR", help="Where to put it. Default: reuters.")
    ] = Path("reuters"),
    url: Annotated[
        str | None, Option("--url", metavar="URL", help="A mirror of the same archive.")
    ] = None,
) -> None:
    """Download a public collection, and check it.

    \b
    Examples:
      textcat fetch reuters
      textcat train reuters/
    """
    from textcat.corpus.fetch import TERMS, fetch_reuters

    for line in TERMS:
        note(line)
    archive = fetch_reuters(folder, url, show_progress=sys.stderr.isatty())
    say(str(archive))
    quoted = f'"{archive}"' if sys.platform == "win32" else shlex.quote(str(archive))
    note(f"Train on it with: textcat train {quoted}")

"""Reading a corpus for a command, and telling the user what it was read as."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from textcat.cli.terminal import note, progress_bar
from textcat.corpus.options import ReadOptions

if TYPE_CHECKING:
    from textcat.corpus.corpus import Corpus

Corpora = Annotated[
    list[Path],
    Argument(metavar="CORPUS...", readable=False, help="Tables, folders or Reuters files."),
]


def read_aloud(paths: list[Path], options: ReadOptions) -> "Corpus":
    from textcat.corpus.read import read_corpus

    with progress_bar() as progress:
        corpus = read_corpus(*paths, options=options, progress=progress)
    for line in (f"Read {corpus.description}", *corpus.notes):
        note(line)
    return corpus

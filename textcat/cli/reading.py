"""The options of every command that reads a corpus, and telling the user what it was read as."""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from textcat.cli.terminal import note, progress_bar
from textcat.corpus.options import DEFAULTS, BlankLabels, ReadOptions, Subset

if TYPE_CHECKING:
    from textcat.corpus.corpus import Corpus

Corpora = Annotated[
    list[Path],
    Argument(metavar="CORPUS...", help="Tables, folders or Reuters files."),
]
Reading = partial(Option, metavar="NAME", rich_help_panel="Reading the input")
Choice = partial(Reading, case_sensitive=False)
TextColumns = Annotated[
    list[str] | None,
    Reading("--text-column", help="A column of text, by name or number; repeatable."),
]
IdColumn = Annotated[str | None, Reading("--id-column", help="The column of ids.")]
Encoding = Annotated[str | None, Reading("--encoding", help="A table's encoding, such as cp1250.")]
Delimiter = Annotated[
    str | None,
    Reading(
        "--delimiter", metavar="CHAR", help="What stands between a CSV's cells; tab for a tab."
    ),
]
Header = Annotated[
    int | None,
    Reading("--header", metavar="N", help="The line or row of a table's header; 0 if it has none."),
]
Ocr = Annotated[
    bool | None, Reading("--ocr", metavar=None, help="Read scans and images, with Tesseract.")
]
OcrLanguage = Annotated[
    str | None,
    Reading(metavar="NAMES", help="Their languages, as eng+deu (default: all that are installed)."),
]
OPTIONS = {
    "subset": Annotated[
        Subset | None, Choice(help="A Reuters benchmark: apte90, or first3 to first9.")
    ],
    "text_columns": TextColumns,
    "label_columns": Annotated[
        list[str] | None,
        Reading("--label-column", help="A column of labels, or of 0/1; repeatable."),
    ],
    "id_column": IdColumn,
    "label_separator": Annotated[
        str | None,
        Reading(
            metavar="TEXT",
            help="What stands between the labels in a cell; none if each cell is one label.",
        ),
    ],
    "blank_labels": Annotated[
        BlankLabels,
        Choice(metavar="skip|none", help="A row with blank labels is left out, or has no topic."),
    ],
    "encoding": Encoding,
    "delimiter": Delimiter,
    "header": Header,
    "ocr": Ocr,
    "ocr_language": OcrLanguage,
}

Command = Callable[..., None]


def with_read_options(command: Command) -> Command:
    """Show the command's one `ReadOptions` parameter to typer as the options above."""
    signature = inspect.signature(command, eval_str=True)
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in signature.parameters.values()]
    place, target = next((i, p) for i, p in enumerate(parameters) if p.annotation is ReadOptions)
    parameters[place : place + 1] = [
        target.replace(name=name, annotation=option, default=getattr(DEFAULTS, name) or None)
        for name, option in OPTIONS.items()
    ]

    @wraps(command)
    def run(**given: Any) -> None:
        values = {name: given.pop(name) for name in OPTIONS}
        for name in ("text_columns", "label_columns"):
            values[name] = tuple(values[name] or ())
        command(**given, **{target.name: ReadOptions(**values)})

    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def read_aloud(paths: list[Path], options: ReadOptions, **more: Any) -> Corpus:
    from textcat.corpus.read import read_corpus

    with progress_bar() as progress:
        corpus = read_corpus(*paths, options=options, progress=progress, **more)
    for line in (f"Read {corpus.description}", *corpus.notes):
        note(line)
    return corpus

"""The options that say how to read a corpus, for every command that reads one."""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from typing import Annotated, Any

from typer import Option

from textcat.corpus.options import DEFAULTS, BlankLabels, ReadOptions, Subset

Reading = partial(Option, metavar="NAME", rich_help_panel="Reading the input")
SubsetName = Annotated[
    Subset | None,
    Reading(
        "--subset", case_sensitive=False, help="A Reuters benchmark: apte90, or first3 to first9."
    ),
]
TextColumns = Annotated[
    list[str] | None,
    Reading("--text-column", help="A column of text, by name or number; repeatable."),
]
LabelColumns = Annotated[
    list[str] | None, Reading("--label-column", help="A column of labels, or of 0/1; repeatable.")
]
IdColumn = Annotated[str | None, Reading("--id-column", help="The column of ids.")]
LabelSeparator = Annotated[
    str | None,
    Reading(
        "--label-separator",
        metavar="TEXT",
        help="What stands between the labels in a cell; none if each cell is one label.",
    ),
]
BlankLabelsRule = Annotated[
    BlankLabels,
    Reading(
        "--blank-labels",
        metavar="skip|none",
        case_sensitive=False,
        help="A row with blank labels is left out, or has no topic.",
    ),
]

OPTIONS = {
    "subset": SubsetName,
    "text_columns": TextColumns,
    "label_columns": LabelColumns,
    "id_column": IdColumn,
    "label_separator": LabelSeparator,
    "blank_labels": BlankLabelsRule,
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

"""Options that several commands share."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from textcat.errors import OptionError

MODEL_VARIABLE, DEFAULT_MODEL = "TEXTCAT_MODEL", Path("model.textcat")
MODEL_DEFAULTS = f"${MODEL_VARIABLE}, else {DEFAULT_MODEL}"

ModelPath = Annotated[
    Path,
    Option(
        "--model",
        "-m",
        envvar=MODEL_VARIABLE,
        metavar="FILE",
        help="The model file.",
        show_default=MODEL_DEFAULTS,
    ),
]
Topics = Annotated[
    Path | None,
    Option(
        "--topics",
        "--label-descriptions",
        metavar="FILE",
        help="What the labels are: a list of names, a table, Annif's TSV, or SKOS.",
    ),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
AsMarkdown = Annotated[bool, Option("--markdown", help="Print Markdown tables.")]
Seed = Annotated[int, Option(min=0, max=2**31 - 1, metavar="N", help="Fixes every random choice.")]
Preset = Annotated[
    Literal["default", "fast", "best", "paper"],
    Option(
        metavar="NAME",
        case_sensitive=False,
        help="default, fast, best (slower), or paper (as published).",
        show_default=False,
    ),
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
]
Jobs = Annotated[
    int | None, Option("--jobs", "-j", min=1, metavar="N", help="Cores to use.", show_default="all")
]

Top = Annotated[int, Option(min=0, metavar="N", help="Show N topics, and all that are assigned.")]

Assigning = partial(Option, rich_help_panel="Assigning topics")
Threshold = Annotated[
    float | None, Assigning(metavar="SCORE", help="Use this threshold, not the learned ones.")
]
MinLabels = Annotated[int | None, Assigning(min=0, metavar="N", help="Assign at least N topics.")]
MaxLabels = Annotated[int | None, Assigning(min=1, metavar="N", help="Assign at most N topics.")]
Precision = Annotated[
    float | None,
    Assigning(
        metavar="RATE",
        help="Keep as ok only documents whose assigned topics, counted one by one, are right "
        "at this rate, such as 0.9.",
    ),
]
Exclude = Annotated[
    list[str] | None,
    Assigning(metavar="LABEL", help="Withhold this topic, or this group of topics; repeatable."),
]


def learner_names(listed: str, known: Sequence[str], everything: Sequence[str]) -> list[str]:
    """The names in a --learners option, once each, with `all` spelled out."""
    names: list[str] = []
    for name in re.findall(r"[^,\s]+", listed.lower()) or [listed]:
        if name != "all" and name not in known:
            raise OptionError(f"there is no learner '{name}'; choose from {', '.join(known)}, all")
        names += everything if name == "all" else [name]
    return list(dict.fromkeys(names))


def check_one_format(as_json: bool, markdown: bool) -> None:
    if as_json and markdown:
        raise OptionError("give only one of --json and --markdown")

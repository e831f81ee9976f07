"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

DEFAULT_MODEL = Path("model.textcat")

ModelPath = Annotated[
    Path,
    Option(
        "--model",
        "-m",
        envvar="TEXTCAT_MODEL",
        readable=False,
        metavar="FILE",
        help="The model file.",
    ),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Seed = Annotated[int, Option(min=0, max=2**31 - 1, metavar="N", help="Fixes every random choice.")]
Preset = Annotated[
    Literal["default", "fast", "best", "paper"],
    Option(help="Trade time for accuracy, or use the published recipe."),
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
]
Jobs = Annotated[
    int | None, Option("--jobs", "-j", min=1, metavar="N", help="Cores to use [default: all].")
]

Top = Annotated[int, Option(min=0, metavar="N", help="Show N topics, and all that are assigned.")]
Threshold = Annotated[
    float | None, Option(metavar="SCORE", help="Use this cut instead of the learned ones.")
]
MinLabels = Annotated[int | None, Option(min=0, metavar="N", help="Assign at least N topics.")]
MaxLabels = Annotated[int | None, Option(min=1, metavar="N", help="Assign at most N topics.")]
Precision = Annotated[
    float | None,
    Option(
        min=0,
        max=1,
        metavar="RATE",
        help="Mark for review all documents but those expected to be right at this rate.",
    ),
]

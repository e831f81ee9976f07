"""The kinds of output, by extension."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from textcat.errors import OutputError
from textcat.jobs.label.inputs import Input
from textcat.jobs.label.outputs.output import Output

STANDARD_OUTPUT = Path("-")
OUTPUTS = {".jsonl": "jsonl.JsonLines", ".csv": "csv.Csv", ".xlsx": "xlsx.Xlsx"}


def output_for(target: Path, inputs: Sequence[Input]) -> Output:
    extension = ".jsonl" if target == STANDARD_OUTPUT else target.suffix.lower()
    if extension not in OUTPUTS:
        *others, last = OUTPUTS
        raise OutputError(
            f"cannot tell what to write to {target}; end its name in {', '.join(others)} or {last}"
        )
    module, name = OUTPUTS[extension].split(".")
    return getattr(import_module(f"{__package__}.{module}"), name)(inputs)

"""What a user may say about how to read a corpus."""

from dataclasses import dataclass
from typing import Literal

Subset = Literal["apte90", "first3", "first4", "first5", "first6", "first7", "first8", "first9"]
BlankLabels = Literal["skip", "none"]


@dataclass(frozen=True)
class ReadOptions:
    """Whatever is left unsaid is found from the files. A column is a name, or a number from 1."""

    subset: Subset | None = None
    text_columns: tuple[str, ...] = ()
    label_columns: tuple[str, ...] = ()
    id_column: str | None = None
    label_separator: str | None = None
    blank_labels: BlankLabels = "skip"


DEFAULTS = ReadOptions()

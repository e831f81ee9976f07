"""What each kind of output provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

from textcat.atomic import replacing
from textcat.jobs.label.batches import Items
from textcat.jobs.label.inputs import Input
from textcat.model.results import Result


class Output(ABC):
    """It goes to the workers, so it holds only small values that pickle."""

    max_rows: int | None = None

    @abstractmethod
    def __init__(self, inputs: Sequence[Input]) -> None: ...

    def header(self) -> bytes:
        return b""

    @abstractmethod
    def render(self, items: Items, results: Sequence[Result]) -> bytes:
        """The bytes to add to the draft."""

    def finish(self, draft: Path, target: Path) -> list[str]:
        """Make the whole draft the target, in one step. Returns notes for the user."""
        with replacing(target) as replacement:
            draft.replace(replacement)
        return []

    @abstractmethod
    def is_earlier_output(self, path: Path) -> bool:
        """Whether `label` wrote this file. Raises OutputError if replacing it would lose work."""

"""What a user may ask of a model at prediction time."""

from dataclasses import dataclass
from math import isfinite

from textcat.errors import OptionError


@dataclass(frozen=True)
class Policy:
    """Fields left at None follow what the model learned."""

    top: int = 5
    threshold: float | None = None
    min_labels: int | None = None
    max_labels: int | None = None
    precision: float | None = None
    exclude: tuple[str, ...] = ()  # labels or groups, by id or name

    def __post_init__(self) -> None:
        if min(self.top, self.min_labels or 0, self.max_labels or 0) < 0:
            raise OptionError("--top, --min-labels and --max-labels cannot be negative")
        if self.max_labels is not None and (self.min_labels or 0) > self.max_labels:
            raise OptionError("--min-labels is above --max-labels; lower it")
        if self.threshold is not None and not isfinite(self.threshold):
            raise OptionError("--threshold must be a number, such as 0.5")
        if self.precision is not None and not 0 <= self.precision <= 1:
            raise OptionError("--precision must be between 0 and 1, such as 0.95")

    def limits(self, learned: tuple[int, int | None]) -> tuple[int, int | None]:
        """The fewest and most labels. The user's own threshold sets the learned limits aside."""
        least, most = learned if self.threshold is None else (0, None)
        least = least if self.min_labels is None else self.min_labels
        if self.max_labels is not None:
            return min(least, self.max_labels), self.max_labels
        return least, most and max(most, least)


AS_LEARNED = Policy()

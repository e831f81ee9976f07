"""What a user may ask of a model at prediction time."""

from dataclasses import dataclass

from textcat.errors import TextcatError


@dataclass(frozen=True)
class Policy:
    """Fields left at None follow what the model learned."""

    top: int = 5
    threshold: float | None = None
    min_labels: int | None = None
    max_labels: int | None = None
    precision: float | None = None

    def __post_init__(self) -> None:
        if self.max_labels is not None and (self.min_labels or 0) > self.max_labels:
            raise TextcatError("--min-labels is above --max-labels; lower it")

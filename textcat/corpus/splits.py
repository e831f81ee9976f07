"""Names that mark a training part and a test part."""

import re
from collections.abc import Iterable
from typing import Literal

Side = Literal["train", "dev", "test"]

SIDES: dict[str, Side] = {
    **dict.fromkeys(("train", "training", "trainset"), "train"),
    **dict.fromkeys(("dev", "val", "valid", "validation", "devset"), "dev"),
    **dict.fromkeys(("test", "testing", "testset"), "test"),
}


def side_of(name: str) -> Side | None:
    """For names such as `test`, `cooking.valid` and `20news-bydate-train`."""
    sides = {SIDES[word] for word in re.findall("[a-z]+", name.lower()) if word in SIDES}
    return sides.pop() if len(sides) == 1 else None


def held_out_side(sides: Iterable[Side | None]) -> Side | None:
    """The test side beside a training side; failing that, the development side."""
    present = set(sides)
    if "train" not in present:
        return None
    return "test" if "test" in present else "dev" if "dev" in present else None

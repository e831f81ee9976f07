"""What the columns of a table look like, from a sample of its rows.

The shares and word counts are rules of thumb, not fitted to data; tests/corpus/test_columns.py
holds the tables that they must get right.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from textcat.corpus.label_cells import ANY_SEPARATOR, NUMBER_LIST, listed
from textcat.corpus.names import hinted_role, role_of
from textcat.corpus.tables.records import NUMBER, Cells, RawTable, as_flag, as_text
from textcat.corpus.wording import quoted, some
from textcat.errors import CorpusError

# Dates, times, addresses and file names.
MACHINE_MADE = re.compile(
    r"(?:\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}:\d\d)[\d\s:.,+TZAPMUC-]*|\w{1,9}://\S+"
    r"|[^\s@]+@[^\s@]+|\S+\.(?:txt|pdf|docx?|html?|jpe?g|png)|.{0,12}\d{4}\W+\d\d?:\d\d.{0,12}"
)
# Two characters of a script without spaces count as a word.
WORD = re.compile("[\u0e00-\u0eff\u3040-\u9fff]{1,2}|[^\\s\u0e00-\u0eff\u3040-\u9fff]+")
LOOKED_AT = 300  # the characters of a cell that are profiled
COLUMNS_SHOWN = 12


class NoSuchColumnError(CorpusError):
    """The table has nothing like a text or like labels, so it may be no corpus at all."""


class ColumnProfile:
    """Statistics of one column's cells that are not blank."""

    def __init__(self, name: str, values: Iterable[Any]) -> None:
        self.name = name
        self.role = role_of(name)
        self.hint = hinted_role(name)
        self.values = [value for value in values if value == [] or as_text(value)]
        self.texts = [as_text(value)[:LOOKED_AT] for value in self.values]

    def _mostly(self, marks: Iterable[object]) -> bool:
        return bool(self.values) and sum(map(bool, marks)) >= 0.8 * len(self.values)

    @cached_property
    def is_flag(self) -> bool:
        """Whether it holds 0/1 or yes/no. A few other values pass, to be reported as errors."""
        scalars = not any(isinstance(value, list) for value in self.values)
        return scalars and self._mostly(as_flag(text) is not None for text in self.texts)

    @cached_property
    def is_number(self) -> bool:
        return self._mostly(map(NUMBER.fullmatch, self.texts))

    @cached_property
    def is_list(self) -> bool:
        return self._mostly(
            isinstance(value, list) or listed(text) is not None
            for value, text in zip(self.values, self.texts, strict=True)
        )

    @cached_property
    def is_metadata(self) -> bool:
        nested = any(isinstance(value, dict) for value in self.values)
        fractions = self.is_number and any("." in text.removesuffix(".0") for text in self.texts)
        return nested or fractions or self._mostly(map(MACHINE_MADE.fullmatch, self.texts))

    @cached_property
    def is_code(self) -> bool:
        """Single words with digits in them, as ids are."""
        return self.words == 1 and all(any(map(str.isdigit, text)) for text in self.texts)

    @cached_property
    def is_words(self) -> bool:
        """Whether it could be text at all."""
        numbers = self.is_number or self._mostly(map(NUMBER_LIST.fullmatch, self.texts))
        other = numbers or self.is_flag or self.is_metadata or (self.is_list and self.words < 12)
        return bool(self.values) and not other

    @cached_property
    def words(self) -> float:
        """The mean number of words in a cell."""
        return sum(len(WORD.findall(text)) for text in self.texts) / (len(self.texts) or 1)

    @cached_property
    def size(self) -> int:
        return sum(len(as_text(value)) for value in self.values)

    @cached_property
    def parts(self) -> list[str]:
        """All its cells, split as if they held labels."""
        return [part for text in self.texts for part in parts_of(text)]

    @cached_property
    def repeats(self) -> bool:
        """Whether whole cells, or short parts of them, recur as labels do."""
        short_parts = self.words * len(self.texts) <= 3 * len(self.parts)
        return _repeats(self.texts) or (short_parts and _repeats(self.parts))

    @cached_property
    def is_prose(self) -> bool:
        long_parts = self.words * len(self.texts) > 3 * len(self.parts)
        return self.is_words and self.words >= 3 and (long_parts or not self.repeats)

    @cached_property
    def is_unique(self) -> bool:
        return bool(self.texts) and len(set(self.texts)) == len(self.texts)


def _repeats(items: list[str]) -> bool:
    return len(set(items)) <= 0.7 * len(items)


def parts_of(text: str) -> list[str]:
    parts = listed(text) or ANY_SEPARATOR.split(text)
    return [part.strip().lower() for part in parts if part.strip()]


class TableProfile:
    """A profile of each column, and the messages that ask the user to choose among them."""

    def __init__(self, raw: RawTable, names: Sequence[str], sample: list[Cells]) -> None:
        self.path, self.has_header = raw.path, raw.has_header
        values = defaultdict(list)
        for row in sample:
            for name, value in row.items():
                values[name].append(value)
        self.columns = [ColumnProfile(name, values[name]) for name in names]

    def besides(self, names: Iterable[str | None]) -> list[ColumnProfile]:
        taken = set(names)
        return [column for column in self.columns if column.name not in taken]

    def named(self, wanted: Sequence[str], option: str) -> tuple[str, ...]:
        """The columns that a user named: exactly, in another case, or by number."""
        if not wanted:
            return ()
        names = [column.name for column in self.columns]
        known = {str(number): name for number, name in enumerate(names, 1)}
        known |= {name.casefold(): name for name in reversed(names)} | {n: n for n in names}
        found = []
        for item in wanted:
            for part in [item] if item.strip().casefold() in known else item.split(","):
                name = known.get(part) or known.get(part.strip().casefold())
                if name is None:
                    raise CorpusError(
                        f"{self.path} has no column {quoted(part)}; {self.choose(option)}"
                    )
                found.append(name)
        return tuple(dict.fromkeys(found))

    def choose(self, option: str, among: Sequence[ColumnProfile] = ()) -> str:
        """The end of a message that asks for an option."""
        shown = [
            quoted(c.name) if self.has_header else f"{c.name} ({quoted(''.join(c.texts[:1]), 20)})"
            for c in among or self.columns
        ]
        return f"give {option} one of {some(shown, COLUMNS_SHOWN)}"

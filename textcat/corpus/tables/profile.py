"""What the columns of a table look like, from a sample of its rows.

The shares and word counts are rules of thumb, not fitted to data; tests/corpus/test_columns.py
holds the tables that they must get right.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import repeat
from typing import Any

from textcat.corpus.label_cells import (
    ANY_SEPARATOR,
    BARE_URIS,
    BETWEEN_URIS,
    CHOICE_KEYS,
    NUMBER_LIST,
    listed,
)
from textcat.corpus.names import LABEL_ROLES, Role, hinted_role, role_of, words_of
from textcat.corpus.tables.nested import field
from textcat.corpus.tables.records import NUMBER, Cells, RawTable, as_flag, as_text
from textcat.corpus.wording import quoted, some
from textcat.errors import CorpusError

# Dates, times, addresses, file names and media types.
MACHINE_MADE = re.compile(
    r"(?:\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}:\d\d)[\d\s:.,+TZAPMUC-]*|(?:\w{1,9}://\S++\s*+)++"
    r"|[^\s@]+@[^\s@]+|\S+\.(?:txt|pdf|docx?|html?|jpe?g|png)|.{0,12}\d{4}\W+\d\d?:\d\d.{0,12}"
    r"|(?:text|application|image|multipart)/[\w.+-]+(?:; ?\w+=\S+)?"
)
# Two characters of a script without spaces count as a word.
WORD = re.compile("[\u0e00-\u0eff\u3040-\u9fff]{1,2}|[^\\s\u0e00-\u0eff\u3040-\u9fff]+")
LOOKED_AT = 300  # the characters of a cell that are profiled
COLUMNS_SHOWN = 12


class NoSuchColumnError(CorpusError):
    """The table has nothing like a text or like labels, so it may be no corpus at all."""


class ColumnProfile:
    """Statistics of one column's cells that are not blank."""

    def __init__(self, name: str, values: Iterable[Any], nested: bool = False) -> None:
        self.name, self.nested = name, nested
        own = name.rpartition(".")[2] if nested else name
        self.role, self.hint, self.name_words = role_of(own), hinted_role(own), words_of(own)
        self._cells = values  # read only if the column is looked at

    @cached_property
    def values(self) -> list[Any]:
        return [value for value in self._cells if value == [] or as_text(value)]

    @cached_property
    def texts(self) -> list[str]:
        return [as_text(value)[:LOOKED_AT] for value in self.values]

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
        nested = any(type(v) is dict and v.keys().isdisjoint(CHOICE_KEYS) for v in self.values)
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
    def may_be_labels(self) -> bool:
        if self.is_list:
            return any(self.parts)
        if self._mostly(map(BARE_URIS.fullmatch, self.texts)):  # of subjects, as Annif has them
            return len(self.parts) > len(self.texts) or (self.repeats and len(set(self.parts)) > 1)
        # "user_id" is no label, unlike "category_id".
        is_id = self.hint is Role.ID and role_of("".join(self.name_words[:1])) not in LABEL_ROLES
        return len(set(self.parts)) > 1 and self.repeats and not (self.is_metadata or is_id)

    @cached_property
    def is_category(self) -> bool:
        """Whether it may be the labels, though its name does not say so."""
        objects = any(type(v) is list and dict in map(type, v) for v in self.values)
        other = self.hint in (Role.METADATA, Role.SPLIT, Role.BODY)
        return self.may_be_labels and not (other or objects)

    @cached_property
    def is_unique(self) -> bool:
        return bool(self.texts) and len(set(self.texts)) == len(self.texts)


Columns = list[ColumnProfile]


def _repeats(items: list[str]) -> bool:
    return len(set(items)) <= 0.7 * len(items)


def parts_of(text: str) -> list[str]:
    between = BETWEEN_URIS if BARE_URIS.fullmatch(text) else ANY_SEPARATOR
    parts = between.split(text) if (names := listed(text)) is None else names
    return [part.strip().lower() for part in parts if part.strip()]


class TableProfile:
    """A profile of each column, and the messages that ask the user to choose among them."""

    def __init__(
        self, raw: RawTable, names: Sequence[str], sample: list[Cells], paths: Sequence[str] = ()
    ) -> None:
        self.path, self.has_header = raw.path, raw.has_header
        values = defaultdict(list)
        for row in sample:
            for name, value in row.items():
                values[name].append(value)
        self.columns = [ColumnProfile(name, values[name]) for name in names]
        self.columns += [
            ColumnProfile(path, map(field, sample, repeat(path)), nested=True) for path in paths
        ]

    def besides(self, names: Iterable[str | None], nested: bool = False) -> list[ColumnProfile]:
        taken = set(names)
        return [c for c in self.columns if c.name not in taken and (nested or not c.nested)]

    def find(self, wanted: str) -> list[str]:
        """The columns with this name, in any case, or with this number. Jira repeats a name."""
        names = [column.name for column in self.columns]
        key = wanted.strip().casefold()
        found = [wanted] if wanted in names else [n for n in names if n.casefold() == key][:1]
        if found:
            repeated = re.compile(rf"{re.escape(found[0])} \(\d+\)")
            return found + list(filter(repeated.fullmatch, names))
        return [name for number, name in enumerate(names, 1) if str(number) == key]

    def named(self, wanted: Sequence[str], option: str) -> tuple[str, ...]:
        """The columns that a user named. One option may name several, with commas between."""
        found = []
        for item in wanted:
            for part in [item] if self.find(item) else item.split(","):
                if not (names := self.find(part)):
                    raise CorpusError(
                        f"{self.path} has no column {quoted(part)}; {self.choose(option)}"
                    )
                found += names
        return tuple(dict.fromkeys(found))

    def only_one(self, columns: Columns, role: str, option: str) -> Columns:
        """These columns, unless there are several: then the user must choose."""
        if len(columns) > 1:
            raise CorpusError(
                f"{self.path}: several columns could be the {role}; "
                f"{self.choose(option, columns)}, or repeat it to join them"
            )
        return columns

    def choose(self, option: str, among: Sequence[ColumnProfile] = ()) -> str:
        """The end of a message that asks for an option."""
        shown = [
            quoted(c.name) if self.has_header else f"{c.name} ({quoted(''.join(c.texts[:1]), 20)})"
            for c in among or self.columns
        ]
        return f"give {option} one of {some(shown, COLUMNS_SHOWN)}"

"""An output's columns as bytes, made for a whole batch with no Python object for each row."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from textcat.features.rows import starts_of
from textcat.loops import inlined, loop

END = 0xFF  # of a row's cell. It is no byte of UTF-8
LONGEST_NUMBER = 22


class Column(NamedTuple):
    """Row `i` has `text[starts[i]:ends[i]]`."""

    text: np.ndarray
    starts: np.ndarray
    ends: np.ndarray

    @classmethod
    def of(cls, cells: Sequence[bytes]) -> Column:
        edges = starts_of(np.fromiter(map(len, cells), np.int64, len(cells)))
        return cls(np.frombuffer(bytearray().join(cells), np.uint8), edges[:-1], edges[1:])

    @classmethod
    def ended(cls, text: np.ndarray) -> Column:
        """From cells that each have END after them."""
        ends = np.flatnonzero(text == END)
        return cls(text, np.append(0, ends + 1)[:-1], ends)

    def take(self, rows: np.ndarray) -> Column:
        return Column(self.text, self.starts.take(rows), self.ends.take(rows))

    def trimmed(self, front: int, back: int) -> Column:
        return Column(self.text, self.starts + front, self.ends - back)

    def decoded(self) -> list[str]:
        """Of a column whose cells each have END after them."""
        return str(self.text.data, "utf-8", "surrogateescape").split(chr(0xDC00 + END))[:-1]


def side_by_side(columns: Sequence[Column]) -> bytes:
    """Row after row, with nothing between the cells."""
    places = starts_of(np.sum([column.ends - column.starts for column in columns], axis=0))
    out = np.empty(places[-1], np.uint8)
    for column in columns:
        _append(column, places, out)
    return out.tobytes()


@loop
def _append(column: Column, places: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(column.starts)):
        start, place = np.uint64(column.starts[row]), np.uint64(places[row])
        for step in range(np.uint64(column.ends[row]) - start):
            out[place + step] = column.text[start + step]
        places[row] += column.ends[row] - column.starts[row]


class TopicFormat(NamedTuple):
    """A topic is its opening, its numbers with `between` between them, and its closing."""

    text: np.ndarray  # the separator, `between`, then each label's opening and closing
    starts: np.ndarray
    decimals: int  # a negative number drops zeros from the end, down to one decimal

    @classmethod
    def of(
        cls,
        labels: Iterable[tuple[bytes, bytes]],
        separator: bytes,
        between: bytes = b"",
        decimals: int = 0,
    ) -> TopicFormat:
        pieces = [separator, between, *(piece for pair in labels for piece in pair)]
        text = np.frombuffer(bytearray().join(pieces), np.uint8)
        return cls(text, starts_of(np.array(list(map(len, pieces)))), decimals)

    def cells(
        self, firsts: np.ndarray, counts: np.ndarray, labels: np.ndarray, *numbers: np.ndarray
    ) -> Column:
        """For each row, `counts` topics from `firsts` on. Numbers count the last decimal."""
        sizes = self.starts.take(2 * labels + 4) - self.starts.take(2 * labels + 2)
        room = sizes.sum() + len(labels) * (self.starts[2] + len(numbers) * LONGEST_NUMBER)
        out, table = np.empty(room + len(counts), np.uint8), np.array(numbers, np.int64)
        table, edges = table.reshape(len(numbers), len(labels)), np.zeros(len(counts) + 1, np.int64)
        size = _write(*self, firsts, counts, labels, table, out, edges)
        return Column(out[:size], edges[:-1], edges[1:] - 1)


@inlined
def _copy(
    text: np.ndarray, starts: np.ndarray, piece: int, out: np.ndarray, size: np.uint64
) -> np.uint64:
    for place in range(np.uint64(starts[piece]), np.uint64(starts[piece + 1])):
        out[size], size = text[place], size + np.uint64(1)
    return size


@loop
def _write(
    text: np.ndarray,
    starts: np.ndarray,
    decimals: int,
    firsts: np.ndarray,
    counts: np.ndarray,
    labels: np.ndarray,
    numbers: np.ndarray,
    out: np.ndarray,
    edges: np.ndarray,
) -> int:
    size, one, ten = np.uint64(0), np.uint64(1), np.uint64(10)
    places, unit = np.uint64(abs(decimals)), np.uint64(1)
    for _ in range(places):
        unit *= ten
    for row in range(len(counts)):
        for topic in range(firsts[row], firsts[row] + counts[row]):
            if topic > firsts[row]:
                size = _copy(text, starts, 0, out, size)
            size = _copy(text, starts, 2 * labels[topic] + 2, out, size)
            for column in range(len(numbers)):
                if column:
                    size = _copy(text, starts, 1, out, size)
                out[size], value = ord("-"), np.uint64(abs(numbers[column, topic]))
                size += np.uint64(numbers[column, topic] < 0)
                digits, bound = places + one, unit * ten
                while value >= bound:
                    digits, bound = digits + one, bound * ten
                out[size + digits - places] = ord(".")
                for digit in range(digits):
                    place = size + digits - np.uint64(digit) - np.uint64(digit >= places)
                    out[place], value = value % ten + np.uint64(ord("0")), value // ten
                size += digits + one
                while (
                    decimals < 0
                    and out[size - one] == ord("0")
                    and out[size - one - one] != ord(".")
                ):
                    size -= one
            size = _copy(text, starts, 2 * labels[topic] + 3, out, size)
        out[size], size = END, size + one
        edges[row + 1] = size
    return np.int64(size)  # type: ignore[return-value]

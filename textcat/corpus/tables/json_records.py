"""JSON Lines, and JSON arrays of any size."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

import orjson

from textcat.corpus.extract.limits import MB
from textcat.corpus.files import MAX_LINE, TextFile
from textcat.corpus.options import ReadOptions
from textcat.corpus.tables.records import Cells, Place, RawTable
from textcat.errors import CorpusError

START = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
# An object that opens a list of objects, after nothing but plain values: {"data": [{...
WRAPPER = re.compile(
    r'\s*\{(?:\s*"[^"]*"\s*:\s*(?:"[^"]*"|[\w.+-]+)\s*,)*\s*"([^"]*)"\s*:\s*(?=\[\s*\{)'
)
WRAPPER_KEYS = {"data", "rows", "records", "items", "documents", "examples", "results", "train"}
BETWEEN = re.compile(r"[\s,]*")


def recognises(head: str) -> bool:
    return bool(START.match(head))


def open_text(file: TextFile, options: ReadOptions) -> RawTable:
    lines = [line for line in re.split("[\r\n]", file.head) if line.strip()]
    wrapper = WRAPPER.match(file.head)
    by_line = any(map(_is_object, lines[1:20]))
    if wrapper and wrapper[1] in WRAPPER_KEYS and not (by_line and _is_object(lines[0])):
        records = partial(_values, file, wrapper.end())
        return RawTable(file.path, f"the JSON array '{wrapper[1]}'", records, as_row)
    if re.match(r"\s*\[\s*[\[{\]]|\s*\[\s*\"", file.head):
        return RawTable(file.path, "a JSON array", partial(_values, file, 0), as_row)
    if lines[0].strip() == "{":
        return RawTable(file.path, "JSON objects", partial(_values, file, 0), as_row)
    return RawTable(file.path, "JSON Lines", file.filled_lines, parse_line)


def _is_object(line: str) -> bool:
    try:
        return bool(parse_line(line))
    except ValueError:
        return False


def parse_line(line: str) -> Cells:
    try:
        value = orjson.loads(line)
    except ValueError:
        # Python writes NaN, and JavaScript half an emoji; neither is strictly JSON.
        try:
            value = _mended(json.loads(line, strict=False), line)
        except (json.JSONDecodeError, RecursionError) as error:
            reason = getattr(error, "msg", "nested too deeply")
            raise ValueError(f"it is not JSON ({reason}); write one whole object a line") from None
    return value if type(value) is dict else as_row(value)


def _mended(value: Any, source: str) -> Any:
    """Escaped half characters become "?". Undecoded bytes stay, to be reported."""
    if re.search(r"\\u[dD][89a-fA-F]", source):
        whole = json.dumps(value, ensure_ascii=False).encode(errors="replace")
        return json.loads(whole)
    return value


def as_row(value: Any) -> Cells:
    if type(value) is not dict:
        raise ValueError('it is not an object; write each row as {"text": ..., "labels": [...]}')
    return value


def _values(file: TextFile, skip: int) -> Iterator[tuple[Place, Any]]:
    """The items of an array, or values that simply follow each other, with their line numbers."""
    with file.open() as text:
        window = _Window(text, file)
        window.drop(skip)
        in_array = window.take("[")
        while not (in_array and window.take("]")):
            if not window.peek():
                if in_array:
                    raise window.error("the array never closes, so the file is cut short")
                return
            yield window.line, window.value()
        if window.peek() and not skip:
            raise window.error("more follows the end of the array")


class _Window:
    """The part of a JSON file that is being decoded."""

    def __init__(self, text: IO[str], file: TextFile) -> None:
        self.text, self.path = text, file.path
        self.buffer, self.at, self.line = text.read(MB), 0, 1
        self.decode = json.JSONDecoder(strict=False).raw_decode

    def drop(self, end: int) -> None:
        self.line += self.buffer.count("\n", self.at, end)
        self.at = end

    def grow(self) -> bool:
        rest = self.buffer[self.at :]
        more = self.text.read(max(MB, len(rest))) if len(rest) < MAX_LINE else ""
        self.buffer, self.at = rest + more, 0
        return bool(more)

    def peek(self) -> str:
        """The next character that is no space or comma; empty at the end."""
        while True:
            self.drop(BETWEEN.match(self.buffer, self.at).end())  # type: ignore[union-attr]
            if self.at < len(self.buffer) or not self.grow():
                return self.buffer[self.at : self.at + 1]

    def take(self, mark: str) -> bool:
        found = self.peek() == mark
        self.at += found
        return found

    def value(self) -> Any:
        while True:
            try:
                value, end = self.decode(self.buffer, self.at)
                value = _mended(value, self.buffer[self.at : end])
            except (ValueError, RecursionError) as error:
                if not self.grow():
                    reason = getattr(error, "msg", "too deep or too long a value")
                    raise self.error(f"the row that starts here is not JSON ({reason})") from None
            else:
                self.drop(end)
                return value

    def error(self, problem: str) -> CorpusError:
        return CorpusError(
            f"{self.path}, line {self.line}: {problem}; correct it or export it again"
        )

"""JSON Lines, and JSON arrays of any size.

Arrays are streamed with the standard library's decoder. ijson and json-stream give no line
numbers, and each refuses what real exports hold: NaN, or half of an escaped emoji.
"""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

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
GAP = re.compile(r"[\s,]+")


def recognises(head: str) -> bool:
    return bool(START.match(head))


def open_text(file: TextFile, options: ReadOptions) -> RawTable:
    lines = [line for line in re.split("[\r\n]", file.head) if line.strip()]
    wrapper = WRAPPER.match(file.head)
    by_line = any(map(_is_object, lines[1:20]))
    if wrapper and wrapper[1] in WRAPPER_KEYS and not (by_line and _is_object(lines[0])):
        format, start = f"the JSON array '{wrapper[1]}'", wrapper.end()
    elif re.match(r'\s*\[\s*[\[{\]"]', file.head):
        format, start = "a JSON array", 0
    elif lines[0].strip() == "{":
        format, start = "JSON objects", 0
    else:
        batches = file.byte_lines if file.has_byte_lines else None
        return RawTable(file.path, "JSON Lines", file.filled_lines, parse_line, batches=batches)
    return RawTable(file.path, format, partial(_values, file, start), _as_cells)


def _is_object(line: str) -> bool:
    try:
        return bool(parse_line(line))
    except ValueError:
        return False


def parse_line(line: str | bytes) -> Cells:
    try:
        value = orjson.loads(line)
    except ValueError:
        if isinstance(line, bytes):
            line = line.decode(errors="surrogateescape").removesuffix("\n")
        # Python writes NaN, and JavaScript half an emoji; neither is strictly JSON.
        try:
            value = _mended(json.loads(line, strict=False), line)
        except (json.JSONDecodeError, RecursionError) as error:
            reason = getattr(error, "msg", "nested too deeply")
            raise ValueError(f"it is not JSON ({reason}); write one whole object a line") from None
    return value if type(value) is dict else _as_cells(value)


def _mended(value: Any, source: str) -> Any:
    """An escaped lone surrogate becomes "?". One from an undecodable byte stays, to be reported."""
    if re.search(r"\\u[dD][89a-fA-F]", source):
        whole = json.dumps(value, ensure_ascii=False).encode(errors="replace")
        return json.loads(whole)
    return value


def _as_cells(value: Any) -> Cells:
    if type(value) is not dict:
        raise ValueError('it is not an object; write each row as {"text": ..., "labels": [...]}')
    return value


def _values(file: TextFile, start: int) -> Iterator[tuple[Place, Any]]:
    """The items of an array, or values that simply follow each other, with their line numbers.

    `start` is past 0 for an array inside an object, whose other keys are ignored.
    """
    decode = json.JSONDecoder(strict=False).raw_decode
    with file.open() as text:
        buffer, line, counted = text.read(MB), 1, 0  # `line` is that of buffer[counted]
        at = _skip_gap(buffer, start)
        in_array, closed, problem = buffer.startswith("[", at), False, ""
        at += in_array
        while not (closed and start):
            at = _skip_gap(buffer, at)
            line, counted = line + buffer.count("\n", counted, at), at
            if closed and at < len(buffer):
                problem = "more follows the end of the array"
                break
            if in_array and buffer.startswith("]", at):
                closed, at = True, at + 1
                continue
            try:
                value, end = decode(buffer, at)
                value, at = _mended(value, buffer[at:end]), end
            except (ValueError, RecursionError) as error:
                # The value may only be cut off by the buffer's end, so try again with more.
                rest = buffer[at:]
                if len(rest) < MAX_LINE and (more := text.read(max(MB, len(rest)))):
                    buffer, at, counted = rest + more, 0, 0
                    continue
                if rest:
                    reason = getattr(error, "msg", "too deep or too long a value")
                    problem = f"the row that starts here is not JSON ({reason})"
                elif in_array and not closed:
                    problem = "the array never closes, so the file is cut short"
                break
            yield line, value
    if problem:
        raise CorpusError(f"{file.path}, line {line}: {problem}; correct it or export it again")


def _skip_gap(buffer: str, at: int) -> int:
    return gap.end() if (gap := GAP.match(buffer, at)) else at

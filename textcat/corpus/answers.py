"""The answers file: people's decisions, as JSON Lines. A later line about a text wins.

    {"text": "Where is my card?", "labels": ["cards"], "id": "7", "by": "ann",
     "at": "2026-03-02T09:14:07+00:00", "asked": "random"}

Only `text` and `labels` are needed. `"labels": null` takes an answer back, or skips the text.
"""

import json
import mmap
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from textcat.corpus.files import HEAD_SIZE, TextFile
from textcat.corpus.review_table import text_hash
from textcat.corpus.tables.json_records import parse_line
from textcat.corpus.tables.records import as_text, decoded
from textcat.errors import CorpusError

DEFAULT_ANSWERS = Path("answers.jsonl")
# How a person came to see a document. Only those drawn at random measure a model fairly.
RANDOM, CHOSEN, SEARCHED = "random", "chosen", "searched"
_ASKED = re.compile(rf'"asked": ?"(?:{RANDOM}|{CHOSEN}|{SEARCHED})"'.encode())
_KEYS = re.compile(rb'(?:\xef\xbb\xbf)?[\s\[]*\{\s*"')  # the start of JSON objects
_LABELS = re.compile(rb'"text"\s*:[^\n]*"labels"\s*:\s*\[|"labels"\s*:\s*\[[^\n]*"text"\s*:')
_OPENING = '{"text": "'  # of every line that textcat writes


class Answer(NamedTuple):
    text: str
    labels: tuple[str, ...] | None
    id: str = ""
    by: str = ""
    at: str = ""
    skipped: bool = False
    asked: str = ""

    def line(self) -> bytes:
        fields = {
            name: value
            for name, value in self._asdict().items()
            if value or name in ("text", "labels")
        }
        return json.dumps(fields, ensure_ascii=False).encode(errors="replace") + b"\n"


def is_answers_file(path: Path) -> bool:
    """In any other corpus, two rows with one text are two documents."""
    with (
        suppress(OSError, ValueError),  # it cannot be read, or is empty
        path.open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
    ):
        if _KEYS.match(content):
            named = path.name.lower().endswith(DEFAULT_ANSWERS.name)
            return bool((named and _LABELS.search(content, 0, HEAD_SIZE)) or _ASKED.search(content))
    return False


def read_answers(path: Path) -> dict[str, Answer]:
    """The last line about each text, by its `text_hash`, from the oldest to the newest."""
    latest: dict[str, Answer] = {}
    for _, answer in answer_lines(path):
        latest.pop(digest := text_hash(answer.text), None)
        latest[digest] = answer
    return latest


def answer_lines(path: Path) -> Iterator[tuple[str, Answer]]:
    """Each line's place and what it says."""
    for number, line in enumerate(TextFile(path, "utf-8").lines(), 1):
        where = f"{path}, line {number}"
        try:
            if line.strip() and not is_torn(line):
                yield where, _answer(parse_line(line))
        except ValueError as error:
            raise CorpusError(f"{where}: {error}") from None


def is_torn(line: str) -> bool:
    """Whether a crash cut this last line short. Such a line was never shown as saved."""
    start = line.rstrip("\0")[: len(_OPENING)]
    if line.endswith(("\n", "\r")) or not _OPENING.startswith(start):
        return False
    try:
        return not parse_line(line)
    except ValueError:
        return True


def _answer(fields: dict[str, Any]) -> Answer:
    text, labels = fields.get("text"), fields.get("labels", "")
    if not isinstance(text, str) or not (labels is None or isinstance(labels, list)):
        raise ValueError('it is not an answer; write each as {"text": "...", "labels": ["a"]}')
    if any(isinstance(label, list | dict) or not as_text(label) for label in labels or ()):
        raise ValueError("a label is blank or is no name; write each as a string")
    names = None if labels is None else tuple(dict.fromkeys(decoded(as_text(it)) for it in labels))
    id, by, at, asked = (decoded(as_text(fields.get(key))) for key in ("id", "by", "at", "asked"))
    return Answer(decoded(text), names, id, by, at, fields.get("skipped") is True, asked)

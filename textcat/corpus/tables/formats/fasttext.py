"""fastText's lines, in which any word that starts with `__label__` is a label."""

import re

from textcat.corpus.options import ReadOptions
from textcat.corpus.tables.source import Cells, Source
from textcat.corpus.text_file import TextFile

MARK = "__label__"
LABEL = re.compile(rf"(?<!\S){MARK}(\S+)[ \t]*")


def recognises(head: str) -> bool:
    """Labels open the first line, or open or close most: other texts may mention the mark."""
    lines = [line for line in head.splitlines() if line.strip()][:200]
    marked = sum(line.split()[-1].startswith(MARK) or line.startswith(MARK) for line in lines)
    return bool(lines) and (lines[0].lstrip().startswith(MARK) or marked * 2 > len(lines))


def open_text(file: TextFile, options: ReadOptions) -> Source:
    return Source("fastText lines", file.filled_lines, parse, ("labels", "text"))


def parse(line: str) -> Cells:
    # Some write "__label__1, text", or "__label__1 , text".
    labels = [label.rstrip(",") for label in LABEL.findall(line)]
    return {"labels": labels or None, "text": LABEL.sub("", line).strip().removeprefix(", ")}

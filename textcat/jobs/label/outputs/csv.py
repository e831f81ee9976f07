"""CSV as Excel expects it: UTF-8 with a byte order mark, and CRLF."""

import codecs
import csv
from collections.abc import Iterable, Sequence
from io import StringIO
from typing import Any

from textcat.corpus.review_table import escape_cell
from textcat.jobs.label.batches import Items
from textcat.jobs.label.outputs.sheet import Sheet, cell_text
from textcat.model.results import Result


class Csv(Sheet):
    def header(self) -> bytes:
        return codecs.BOM_UTF8 + csv_lines([self.columns])

    def render(self, items: Items, results: Sequence[Result]) -> bytes:
        return csv_lines(self.rows(items, results))


def csv_lines(rows: Iterable[Sequence[Any]]) -> bytes:
    text = StringIO(newline="")
    csv.writer(text).writerows([escape_cell(cell_text(cell)) for cell in row] for row in rows)
    return text.getvalue().encode(errors="backslashreplace")

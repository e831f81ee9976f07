"""A workbook. One cannot be added to, so its draft is JSON Lines until the last row is in."""

import gc
import json
import sys
from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from textcat.atomic import replacing
from textcat.corpus.review_table import CELL_LIMIT
from textcat.errors import OutputError
from textcat.jobs.label.batches import Items
from textcat.jobs.label.outputs.sheet import Sheet, cell_text
from textcat.model.results import Result

MAX_COLUMNS = 16_384
EXACT_NUMBERS = 10**15  # Excel keeps 15 digits
WIDTHS = {"id": 24, "predicted": 24, "labels": 24, "scores": 40, "reason": 30, "source": 30}


class Xlsx(Sheet):
    max_rows = 1_048_575

    def header(self) -> bytes:
        if len(self.columns) > MAX_COLUMNS:
            raise OutputError(f"a worksheet holds {MAX_COLUMNS:,} columns; write .csv or .jsonl")
        return _line(self.columns)

    def render(self, items: Items, results: Sequence[Result]) -> bytes:
        return b"".join(map(_line, self.rows(items, results)))

    def finish(self, draft: Path, target: Path) -> list[str]:
        # The unpacked sheet is far bigger than the workbook, and /tmp is often small.
        with (
            replacing(target) as replacement,
            TemporaryDirectory(prefix=".textcat-", dir=replacement.parent) as scratch,
        ):
            options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
            book = xlsxwriter.Workbook(replacement, options)
            cut = self._fill(book, draft)
            _save(book)
        note = f"cells cut to the {CELL_LIMIT:,} characters that Excel holds: {cut:,}"
        return [f"{note}; each was labelled whole"] if cut else []

    def _fill(self, book: xlsxwriter.Workbook, draft: Path) -> int:
        """Returns how many cells were too long."""
        sheet = book.add_worksheet("labels")
        bold = book.add_format({"bold": True})
        day = book.add_format({"num_format": "yyyy-mm-dd"})
        moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        # What a person types into these columns stays text too.
        text = book.add_format({"num_format": "@"})
        if self.theirs:
            sheet.set_column(0, len(self.theirs) - 1, 20)
        for column, name in enumerate(self.ours, len(self.theirs)):
            sheet.set_column(
                column, column, WIDTHS.get(name, 12), text if name == "labels" else None
            )
        cut = 0
        with draft.open("rb") as lines:
            for row, line in enumerate(lines):
                for column, cell in enumerate(json.loads(line)):
                    if isinstance(cell, list):
                        when = datetime.fromisoformat(cell[0])
                        sheet.write_datetime(row, column, when, moment if "T" in cell[0] else day)
                    elif not isinstance(cell, str):
                        sheet.write(row, column, cell)
                    elif cell:
                        cut += len(cell) > CELL_LIMIT
                        _write_text(sheet, row, column, cell[:CELL_LIMIT], None if row else bold)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, row, len(self.columns) - 1)
        return cut


def _save(book: xlsxwriter.Workbook) -> None:
    # On a full disk XlsxWriter drops an open zip file, which prints a traceback as it is freed.
    hook, sys.unraisablehook = sys.unraisablehook, lambda unraisable: None
    try:
        try:
            return book.close()
        except FileCreateError as error:
            cause = error.args[0].args
        gc.collect()
    finally:
        sys.unraisablehook = hook
    raise OSError(*cause)


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    # XlsxWriter takes text between these tags for its own markup, and writes it unescaped.
    if text.startswith("<r>") and text.endswith("</r>"):
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text, style)


def _line(row: Sequence[Any]) -> bytes:
    return json.dumps(list(map(_typed, row))).encode() + b"\n"


def _typed(value: Any) -> Any:
    """A number or a date (in a list) where Excel holds it exactly; otherwise text."""
    if isinstance(value, int | float) and abs(value) < EXACT_NUMBERS:
        return value
    if isinstance(value, date) and value.year > 1900 and not getattr(value, "tzinfo", None):
        return [value.isoformat()]
    return cell_text(value).encode(errors="backslashreplace").decode()

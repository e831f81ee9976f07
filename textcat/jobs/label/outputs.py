"""The output formats of `label`: JSON Lines, and the review table as CSV or XLSX."""

import codecs
import gc
import json
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from itertools import compress, count, repeat
from operator import is_not
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from textcat.corpus import review_table
from textcat.corpus.answers import CHOSEN, RANDOM, SEARCHED
from textcat.corpus.review_table import CELL_LIMIT, cell_text, csv_columns, csv_lines
from textcat.corpus.tables.table import Table
from textcat.corpus.topics import TopicSet
from textcat.errors import OutputError
from textcat.jobs.label.batches import BatchContent, Input
from textcat.jobs.label.columns import END, Column, TopicFormat, side_by_side
from textcat.model.results import Answers

STANDARD_OUTPUT = Path("-")
JSON_FIELDS = ("status", "labels", "reason", "topics")
EXCEL_COLUMNS = 16_384
EXCEL_EXACT_NUMBERS = 10**15  # it keeps 15 digits
UNAIDED = "drawn at random to measure the model, so it has no suggestion; type its topics"
SHORT_LIST = 5000  # characters of topics to choose from, which every picked row can carry
WIDTHS = {"id": 24, "predicted": 24, "labels": 24, "scores": 40, "reason": 30, "source": 30}


class Output(ABC):
    """A format. It goes to the workers, so it must pickle."""

    max_rows: int | None = None

    @abstractmethod
    def __init__(
        self, inputs: Sequence[Input], labels: Sequence[str], topics: TopicSet, added: Sequence[str]
    ) -> None:
        """`added` names the columns of `BatchContent.added` to write."""

    def header(self) -> bytes:
        return b""

    @abstractmethod
    def render(self, content: BatchContent, answers: Answers) -> bytes:
        """The bytes to add to the draft. It is quickest to make them a column at a time."""


class JsonLines(Output):
    """The fields of `Result.as_json`, then the user's."""

    def __init__(
        self, inputs: Sequence[Input], labels: Sequence[str], topics: TopicSet, added: Sequence[str]
    ) -> None:
        # Ids from different inputs may be the same.
        self.with_source = len(inputs) > 1
        self.added = [name for name in added if name != "choices"]
        self.fields = frozenset([*JSON_FIELDS, *self.added, *["source"] * self.with_source])
        ids, names = _dumped(labels), [topics.names.get(label) for label in labels]
        openings = [b'{"label":%s,"score":' % id for id in ids]
        closings = [b',"name":%s}' % _dumped([name])[0] if name else b"}" for name in names]
        self.labels = TopicFormat.of(zip(ids, repeat(b"")), b",")
        self.topics = TopicFormat.of(
            zip(openings, closings, strict=True), b",", b',"threshold":', -6
        )

    def render(self, content: BatchContent, answers: Answers) -> bytes:
        table, firsts, verdicts = answers.topics, answers.starts[:-1], answers.verdicts
        statuses, reasons = (_dumped(column) for column in answers.outcomes.T.tolist())
        statuses = [b',"status":%s,"labels":[' % status for status in statuses]
        reasons = [b"]" + (b',"reason":' + it) * (it != b"null") + b',"topics":[' for it in reasons]
        numbers, shown = (table.scores, table.thresholds), np.diff(answers.starts)
        rest = _dumped_column(self._the_rest(content)).trimmed(1, 0)
        has_more, everywhere = rest.ends - rest.starts > len("}"), np.zeros_like(verdicts)
        return side_by_side(
            [
                Column.of([b'{"id":']).take(everywhere),
                _dumped_column(content.ids),
                Column.of(statuses).take(verdicts),
                self.labels.cells(firsts, answers.assigned, table.labels),
                Column.of(reasons).take(verdicts),
                self.topics.cells(firsts, shown, table.labels, *numbers),
                Column.of([b"]", b"],"]).take(has_more),
                rest,
                Column.of([b"\n"]).take(everywhere),
            ]
        )

    def _the_rest(self, content: BatchContent) -> list[dict[str, Any]]:
        rows = content.cells
        keys = set[str]().union(*rows)
        if self.with_source or not self.fields.isdisjoint(keys):
            rows = list(map(self._renamed, rows, content.ids, content.sources, strict=True))
        elif "id" in keys:
            own = list(map(dict.pop, rows, repeat("id"), content.ids))
            for place in compress(count(), map(is_not, own, content.ids, strict=True)):
                rows[place] = self._renamed({"id": own[place], **rows[place]}, None, "")
        if self.added:
            ours = zip(*map(content.added.__getitem__, self.added), strict=True)
            added = (dict(zip(self.added, values, strict=True)) for values in ours)
            rows = list(map(dict.__or__, added, rows, strict=True))
        return rows

    def _renamed(self, cells: dict[str, Any], id: Any, source: str) -> dict[str, Any]:
        renamed = {"source": source} if self.with_source else {}
        for name, value in cells.items():
            if name == "id" and value is id is not None:
                continue
            if name in self.fields or name == "id":
                while name in cells:
                    name = f"input_{name}"
            renamed[name] = value
        return renamed


def _dumped(values: Sequence[Any]) -> list[bytes]:
    try:
        return list(map(orjson.dumps, values))
    except orjson.JSONEncodeError:
        return [json_line(value)[:-1] for value in values]


def _dumped_column(values: Sequence[Any]) -> Column:
    """One call for all is much the quicker. Each value has a bracket or a comma on both sides."""
    marked = [orjson.Fragment(bytes([END]))] * (2 * len(values))
    marked[::2] = values
    try:
        return Column.ended(np.frombuffer(orjson.dumps(marked), np.uint8)).trimmed(1, 1)
    except orjson.JSONEncodeError:
        return Column.of(_dumped(values))


def json_line(value: Any) -> bytes:
    try:
        return orjson.dumps(value, default=str, option=orjson.OPT_APPEND_NEWLINE)
    except orjson.JSONEncodeError:  # a huge integer, half a surrogate pair, or very deep nesting
        return json.dumps(value, default=str, separators=(",", ":")).encode() + b"\n"


class ReviewTable(Output):
    """The user's columns, then textcat's. `corpus.review_table` defines them."""

    def __init__(
        self, inputs: Sequence[Input], labels: Sequence[str], topics: TopicSet, added: Sequence[str]
    ) -> None:
        tables = [given for given in inputs if isinstance(given, Table)]
        self.theirs = list(dict.fromkeys(name for t in tables for name in t.raw.all_columns()))
        self.ours = review_table.our_columns(self.theirs, added)
        id_columns = {table.layout.id_column or "" for table in tables}
        if len(tables) == len(inputs) and [name.casefold() for name in id_columns] == ["id"]:
            del self.ours["id"]
        self.columns = [*self.theirs, *self.ours.values()]
        shown = list(map(topics.shown, labels))
        self.check_ending = review_table.check_ending(self.ours, shown != list(labels))
        self.choices = sorted(shown, key=str.casefold) if "choices" in added else []
        in_cells = (review_table.labels_to_cell([name]) for name in shown)
        self.labels = TopicFormat.of(((_encoded(name), b"") for name in in_cells), b"; ")
        self.scores = TopicFormat.of(((_encoded(f"{it} "), b"") for it in shown), b"; ", decimals=3)

    def cells(self, content: BatchContent, answers: Answers) -> list[list[Any]]:
        """Column by column."""
        table, firsts = answers.topics, answers.starts[:-1]
        labels = self.labels.cells(firsts, answers.assigned, table.labels).decoded()
        checks = {cell: review_table.labels_check(cell) + self.check_ending for cell in set(labels)}
        thousandths = np.rint(table.scores / 1000)
        scores = self.scores.cells(firsts, np.diff(answers.starts), table.labels, thousandths)
        outcomes = np.array([(status, why or "") for status, why in answers.outcomes], object)
        statuses, reasons = outcomes.take(answers.verdicts, axis=0).T.tolist()
        ours = {
            "id": content.ids,
            "status": statuses,
            "predicted": labels,
            "labels": labels,
            "confirmed": [""] * len(labels),
            "scores": scores.decoded(),
            "reason": reasons,
            "source": list(content.sources),
            "hash": [review_table.text_hash(text) if text else "" for text in content.texts],
            "check": list(map(checks.__getitem__, labels)),
        }
        if content.added:
            ours |= self._added_cells(content.added, ours)
        theirs = (list(map(dict.get, content.cells, repeat(name))) for name in self.theirs)
        return [*theirs, *map(ours.__getitem__, self.ours)]

    def _added_cells(self, added: Mapping[str, list[Any]], ours: dict[str, Any]) -> dict[str, Any]:
        """A person's row is confirmed, so that it stands when the table is read back. A random
        question shows no suggestion, so that its answer measures the model fairly.
        """
        people = [who == "person" for who in added["decided_by"]]
        cells = {name: list(ours[name]) for name in ("labels", "scores", "reason", "check")}
        for row, asked in enumerate(added["asked"]):
            if asked == RANDOM and not people[row]:
                cells["labels"][row], cells["scores"][row], cells["reason"][row] = "", "", UNAIDED
                cells["check"][row] = review_table.labels_check("") + self.check_ending
            cells["check"][row] += f" {asked}" if asked in (RANDOM, CHOSEN, SEARCHED) else ""
        choices = review_table.labels_to_cell(self.choices)
        statuses = zip(ours["status"], cells["reason"], strict=True)
        return {
            **added,
            **cells,
            "status": ["review" if reason == UNAIDED else status for status, reason in statuses],
            "predicted": cells["labels"],
            "confirmed": ["x" if person else None for person in people],
            "choices": [choices if len(choices) <= SHORT_LIST else None] * len(people),
        }


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


class Csv(ReviewTable):
    """With a byte order mark, by which Excel knows UTF-8."""

    def header(self) -> bytes:
        return codecs.BOM_UTF8 + csv_lines([self.columns])

    def render(self, content: BatchContent, answers: Answers) -> bytes:
        return csv_columns(self.cells(content, answers))


class Xlsx(ReviewTable):
    """A workbook cannot be added to, so its draft is a JSON list a line until `convert`."""

    max_rows = 1_048_575

    def header(self) -> bytes:
        if len(self.columns) > EXCEL_COLUMNS:
            raise OutputError(f"a worksheet holds {EXCEL_COLUMNS:,} columns; write .csv or .jsonl")
        return _draft_line(self.columns)

    def render(self, content: BatchContent, answers: Answers) -> bytes:
        return b"".join(map(_draft_line, zip(*self.cells(content, answers), strict=True)))

    def convert(self, draft: Path, workbook: Path, scratch: Path) -> list[str]:
        """Write the workbook, with its unpacked parts in `scratch`. Returns notes for the user."""
        import xlsxwriter

        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        book = xlsxwriter.Workbook(workbook, options)
        cut = self._fill(book, draft)
        _save(book)
        note = f"cells cut to the {CELL_LIMIT:,} characters that Excel holds: {cut:,}"
        return [f"{note}; each was labelled whole"] if cut else []

    def _fill(self, book: Any, draft: Path) -> int:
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
                for column, cell in enumerate(orjson.loads(line)):
                    if isinstance(cell, list):
                        when = datetime.fromisoformat(cell[0])
                        sheet.write_datetime(row, column, when, moment if "T" in cell[0] else day)
                    elif not isinstance(cell, str):
                        sheet.write(row, column, cell)
                    elif cell:
                        cut += len(held := _fitted(cell)) < len(cell)
                        _write_text(sheet, row, column, held, None if row else bold)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, row, len(self.columns) - 1)
        if self.choices and row:
            self._offer_choices(book, sheet, row)
        return cut

    def _offer_choices(self, book: Any, sheet: Any, rows: int) -> None:
        """A sheet of the topics, and a drop-down list of them that allows typing several."""
        topics, column = book.add_worksheet("topics"), self.columns.index(self.ours["labels"])
        topics.set_column(0, 0, 40)
        for row, name in enumerate(self.choices):
            _write_text(topics, row, 0, _fitted(review_table.labels_to_cell([name])), None)
        source = f"=topics!$A$1:$A${len(self.choices)}"
        rule = {"validate": "list", "source": source, "show_error": False}
        sheet.data_validation(1, column, rows, column, rule)


def _fitted(text: str) -> str:
    """Excel counts UTF-16 units, of which an emoji has two."""
    if len(text) * 2 <= CELL_LIMIT:
        return text
    return text[:CELL_LIMIT].encode("utf-16-le")[: 2 * CELL_LIMIT].decode("utf-16-le", "ignore")


def _save(book: Any) -> None:
    from xlsxwriter.exceptions import FileCreateError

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


def _draft_line(row: Sequence[Any]) -> bytes:
    cells = [cell if type(cell) is str and cell.isascii() else _typed(cell) for cell in row]
    return orjson.dumps(cells, option=orjson.OPT_APPEND_NEWLINE)


def _typed(value: Any) -> Any:
    """A number or a date (in a list) where Excel holds it exactly; otherwise text."""
    if isinstance(value, int | float) and abs(value) < EXCEL_EXACT_NUMBERS:
        return value
    if isinstance(value, date) and value.year > 1900 and not getattr(value, "tzinfo", None):
        return [value.isoformat()]
    return cell_text(value).encode(errors="backslashreplace").decode()


OUTPUTS: dict[str, type[Output]] = {".jsonl": JsonLines, ".csv": Csv, ".xlsx": Xlsx}


def output_for(
    target: Path,
    inputs: Sequence[Input],
    labels: Sequence[str],
    topics: TopicSet,
    added: Sequence[str] = (),
) -> Output:
    extension = ".jsonl" if target == STANDARD_OUTPUT else target.suffix.lower()
    if extension not in OUTPUTS:
        *others, last = OUTPUTS
        raise OutputError(
            f"cannot tell what to write to {target}; end its name in {', '.join(others)} or {last}"
        )
    return OUTPUTS[extension](inputs, labels, topics, added)

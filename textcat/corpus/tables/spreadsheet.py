"""XLSX, XLS and ODS workbooks. Sheets with the same columns are one table."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile, is_zipfile

from textcat.corpus.names import role_of
from textcat.corpus.options import ReadOptions
from textcat.corpus.tables.header import HEAD_ROWS, Header, find_header
from textcat.corpus.tables.records import Place, RawTable, as_text, plain_number
from textcat.corpus.tables.sheet_size import check_size
from textcat.errors import CorpusError

WIDE = 256  # columns; past this, the empty ones are worth finding

Rows = Iterator[tuple[int, list[Any]]]


class Worksheet(NamedTuple):
    name: str
    rows: Callable[[], Rows]
    header: Header
    score: tuple[int, int]  # known column names, then characters: the highest has the documents

    @property
    def keys(self) -> list[str]:
        return [column.casefold() for column in self.header.columns]


def open_workbook(path: Path, options: ReadOptions) -> RawTable:
    contents, hidden = _load(path)
    sheets = [sheet for item in contents.items() if (sheet := _sheet(path, *item, options))]
    if not sheets:
        raise CorpusError(f"{path} is empty; name a table with a row for each document")
    main = max(sheets, key=lambda sheet: sheet.score)
    if options.header and main.header.place != options.header:
        raise CorpusError(f"{path} has no header at {options.header}; correct --header")
    alike = [s for s in sheets if s is main or (s.header.cells and set(s.keys) == set(main.keys))]
    notes: tuple[str, ...] = ()
    if others := [f"'{sheet.name}'" for sheet in sheets if sheet not in alike]:
        notes += (f"skipped sheets with other columns than '{main.name}': {', '.join(others)}",)
    if hidden:
        notes += (f"skipped hidden sheets: {', '.join(map(repr, hidden))}",)

    def records() -> Iterator[tuple[Place, list[Any]]]:
        for sheet in alike:
            places = {key: at for at, key in enumerate(sheet.keys)}
            order = [places[key] for key in main.keys]
            for number, row in sheet.header.below(sheet.rows()):
                place = f"sheet '{sheet.name}', row {number}" if len(sheets) > 1 else number
                yield place, row if sheet is main else [row[at] for at in order]

    names = " + ".join(f"'{sheet.name}'" for sheet in alike)
    format = f"a spreadsheet ({names})" if len(sheets) > 1 else "a spreadsheet"
    table = main.header.table(path, format, records)
    return replace(table, unit="row", notes=table.notes + notes)


def _load(path: Path) -> tuple[dict[str, Any], list[str]]:
    """The visible sheets, and the names of the rest."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with path.open("rb") as file:
        try:
            if is_zipfile(file):
                check_size(path, ZipFile(file))
            file.seek(0)
            book = CalamineWorkbook.from_filelike(file)
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in shown}
            return sheets, [name for name in book.sheet_names if name not in sheets]
        except CorpusError:
            raise
        except Exception as error:  # zipfile and calamine each have many
            raise CorpusError(
                f"{path} is damaged, password-protected, too large or no spreadsheet ({error}); "
                "save it again as XLSX or CSV"
            ) from error


def _sheet(path: Path, name: str, content: Any, options: ReadOptions) -> Worksheet | None:
    all_rows = partial(_rows, content)
    if content.width > WIDE:
        filled = {at for _, row in all_rows() for at, cell in enumerate(row) if cell != ""}
        all_rows = partial(_rows, content, sorted(filled))
    rows = dict(islice(all_rows(), HEAD_ROWS))
    if not (head := list(rows.values())):
        return None
    if options.header and options.header not in rows:  # as on a cover sheet
        options = replace(options, header=None)
    header = find_header(path, rows, options)
    known = len({role_of(column) for column in header.columns} - {None})
    size = sum(len(as_text(cell)) for row in head for cell in row) * content.height // len(head)
    return Worksheet(name, all_rows, header, (min(known, 2), size))


def _rows(content: Any, columns: list[int] | None = None) -> Rows:
    if content.start is None:
        return
    for number, row in enumerate(content.iter_rows(), 1):
        if row.count("") < len(row) and any(map(as_text, row)):
            cells = map(row.__getitem__, columns) if columns else row
            # The test spares most cells a call.
            yield number, [plain_number(c) if type(c) is float else c for c in cells]

"""XLSX, XLS and ODS workbooks. Sheets with the same columns are one table."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile, is_zipfile

from textcat.corpus.extract.limits import MB
from textcat.corpus.files import too_large
from textcat.corpus.names import role_of
from textcat.corpus.options import ReadOptions
from textcat.corpus.tables.header import HEAD_ROWS, Header, find_header
from textcat.corpus.tables.records import Place, RawTable, as_text, plain_number
from textcat.errors import CorpusError

MAX_UNPACKED = 2048 * MB


class Worksheet(NamedTuple):
    name: str
    content: Any
    header: Header
    score: tuple[int, int]  # known column names, then characters: the highest has the documents

    @property
    def keys(self) -> list[str]:
        return [column.casefold() for column in self.header.columns]


def open_workbook(path: Path, options: ReadOptions) -> RawTable:
    contents, hidden = _load(path)
    sheets = [sheet for item in contents.items() if (sheet := _sheet(*item, options))]
    if not sheets:
        raise CorpusError(f"{path} is empty; name a table with a row for each document")
    main = max(sheets, key=lambda sheet: sheet.score)
    alike = [s for s in sheets if s is main or (s.header.cells and set(s.keys) == set(main.keys))]
    notes: tuple[str, ...] = ()
    if others := [f"'{sheet.name}'" for sheet in sheets if sheet not in alike]:
        notes += (f"skipped sheets with other columns than '{main.name}': {', '.join(others)}",)
    if hidden:
        notes += (f"skipped hidden sheets: {', '.join(map(repr, hidden))}",)

    def records() -> Iterator[tuple[Place, list[Any]]]:
        for sheet in alike:
            order = [sheet.keys.index(key) for key in main.keys]
            for number, row in sheet.header.below(_rows(sheet.content)):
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
            if is_zipfile(file) and sum(m.file_size for m in ZipFile(file).filelist) > MAX_UNPACKED:
                raise too_large(f"{path}, unpacked,", MAX_UNPACKED)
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


def _sheet(name: str, content: Any, options: ReadOptions) -> Worksheet | None:
    head = [row for _, row in islice(_rows(content), HEAD_ROWS)]
    if not head:
        return None
    header = find_header(head, options)
    known = len({role_of(column) for column in header.columns} - {None})
    size = sum(len(as_text(cell)) for row in head for cell in row) * content.height // len(head)
    return Worksheet(name, content, header, (min(known, 2), size))


def _rows(content: Any) -> Iterator[tuple[int, list[Any]]]:
    if content.start is None:
        return
    for number, row in enumerate(content.iter_rows(), 1):
        if row.count("") < len(row) and any(map(as_text, row)):
            yield number, list(map(plain_number, row))

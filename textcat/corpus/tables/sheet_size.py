"""Refuse a workbook that would not fit in memory, before calamine loads it.

calamine takes 32 bytes for every cell up to the farthest, empty or not, and aborts the process if
it cannot have them. A sheet's own <dimension> may be missing, and counts cells that are only
formatted, so the XML is scanned.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO
from zipfile import ZipFile

from textcat.corpus.extract.limits import MB
from textcat.corpus.files import too_large
from textcat.errors import CorpusError

MAX_UNPACKED = 2048 * MB
# Past ANY_CELLS, a sheet may span CELLS_A_BYTE for each byte of its XML: about 1 in 200 is filled.
ANY_CELLS = 4_000_000
CELLS_A_BYTE = 8
XLSX_SHEET = re.compile(r"worksheets/[^/]*\.xml$")
COLUMN = re.compile(rb' r="([A-Z]{1,3})\d+"[^>/]*>')  # of a cell that is not empty
LAST_ROW = re.compile(rb'.* r="[A-Z]{1,3}(\d{1,9})"[^>/]*>', re.DOTALL)
ODS_ROW = b"<table:table-row"
REPEATS = re.compile(rb'-repeated="(\d{1,9})"')


def check_size(path: Path, archive: ZipFile) -> None:
    if sum(member.file_size for member in archive.filelist) > MAX_UNPACKED:
        raise too_large(f"{path}, unpacked,", MAX_UNPACKED)
    for member in archive.filelist:
        is_ods = member.filename == "content.xml"
        if not (is_ods or XLSX_SHEET.search(member.filename)):
            continue
        with archive.open(member) as xml:
            for width, height in _ods_extents(xml) if is_ods else [_xlsx_extent(xml)]:
                if width * height > max(ANY_CELLS, CELLS_A_BYTE * member.file_size):
                    raise CorpusError(
                        f"{path}: a sheet is nearly empty, yet reaches column {width:,} and row "
                        f"{height:,}; delete the far-off cells (Ctrl+End goes there)"
                    )


def _xlsx_extent(xml: IO[bytes]) -> tuple[int, int]:
    columns, height, block = {b"A"}, 0, b""
    while more := xml.read(MB):
        block = block[-200:] + more  # a tag may straddle two
        columns.update(COLUMN.findall(block))
        height = max(height, int(last[1]) if (last := LAST_ROW.match(block)) else 0)
    letters = max(columns, key=lambda letters: (len(letters), letters))
    return sum((code - 64) * 26**place for place, code in enumerate(reversed(letters))), height


def _ods_extents(xml: IO[bytes]) -> Iterator[tuple[int, int]]:
    """Each sheet's. ODS writes a run of empty rows or cells once, with how often it repeats."""
    width = height = count = 0
    for row in _ods_rows(xml):
        row, next_sheet, _ = row.partition(b"</table:table>")
        own, filled = row.find(b">"), row.rfind(b"value-type")
        count += int(found[1]) if (found := REPEATS.search(row, 0, own)) else 1
        if filled >= 0:
            repeated = sum(int(times) - 1 for times in REPEATS.findall(row, own, filled))
            width, height = max(width, repeated + row.count(b"<table:table-c", 0, filled)), count
        if next_sheet:
            yield width, height
            width = height = count = 0


def _ods_rows(xml: IO[bytes]) -> Iterator[bytes]:
    rest, before_first = b"", 1
    while more := xml.read(max(MB, len(rest))):
        *rows, rest = (rest + more).split(ODS_ROW)
        yield from rows[before_first:]
        before_first &= not rows
    yield rest

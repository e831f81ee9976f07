"""Word processors' files, slides, workbooks and e-books, through anydoc; and Parquet.

Only `anydoc.to_document` converts here. Its other functions can be told to upload a file.
"""

import codecs
import re
import zlib
from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import TYPE_CHECKING, Any

from textcat.corpus.extract import limits, scans
from textcat.corpus.extract.decode import NotTextError
from textcat.corpus.extract.extracted import LOCKED, Extracted, failed, partly_read, skipped
from textcat.errors import TextcatError

if TYPE_CHECKING:
    from zipfile import ZipFile

ZIP = b"PK\x03\x04"
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # the container of Microsoft's older formats
CAPTION = 200  # characters: with fewer for each large picture, the pictures are the content
# The parts of a ZIP package that hold its text, and the tag that ends each.
CONTENT_PART = (
    r"content\.xml|word/document\d*\.xml|ppt/slides/[^/]+\.xml|xl/worksheets/[^/]+\.xml"
    r"|xl/sharedStrings\.xml|.*\.x?html?"
)
LAST_TAG = rb"(?i)</(?:\w+:)?(?:document(?:-content)?|sld|worksheet|sst|html)\s*>|<sst[^>]*/>"
MARGIN_PART = r"word/(?:header|footer)\d*\.xml"


def read_office(data: bytes, ocr: str | None = None) -> list[Extracted]:
    """The content tells the format. Raises NotTextError if it is none of them."""
    import anydoc

    if not data.startswith((ZIP, COMPOUND_FILE)):
        data = data.removeprefix(codecs.BOM_UTF8).strip(b"\0\t\n\r ")
    kind = anydoc.format_from_bytes(data)
    if kind is None and b"content.xml" in data and b"mimetype" not in data:
        kind = "odt"  # OpenDocument's `mimetype` member is optional
    if kind is None:
        return _read_other(data, ocr)
    if kind == "rtf" and not data.endswith(b"}") and data.count(b"{") > data.count(b"}"):
        return [failed("it is cut short; get a whole copy")]
    try:
        document = anydoc.to_document(data, kind)
    except anydoc.EncryptedError:
        return [failed(LOCKED)]
    except anydoc.ResourceLimitError as error:
        deep = "depth" in error.limit
        problem = "its parts are nested too deeply" if deep else "it unpacks to over the limit"
        return [failed(f"{problem}: {error}")]
    lines: list[str] = []
    _add_blocks(document.blocks, lines)
    for note in document.notes:
        _add_blocks(note.blocks, lines)
    losses = []
    if data.startswith(ZIP):
        from zipfile import ZipFile

        with ZipFile(BytesIO(data)) as package:
            lines += _headers_and_footers(package) if kind == "docx" else []
            losses = [f"a part of it is damaged: {name!r}" for name in _damaged_parts(package)]
    return [_with_scans("\n".join(lines), losses, document.assets, ocr)]


def _read_other(data: bytes, ocr: str | None) -> list[Extracted]:
    from textcat.corpus.extract.outlook import read_msg

    if data.startswith(COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            return [failed(LOCKED)]
        if "__substg1.0_".encode("utf-16-le") in data:
            return read_msg(data, ocr)
    raise NotTextError("it is damaged, or in no format that textcat reads")


def _add_blocks(blocks: Iterable[Any], lines: list[str]) -> None:
    """The words alone. anydoc's Markdown would add link targets, and marks inside words."""
    for block in blocks:
        if (content := block.content) is not None:
            lines.append(_inline_text(content))
        elif table := block.table:
            for cell in (slot.cell for row in table.grid for slot in row):
                if cell:
                    _add_blocks(cell.blocks, lines)
        elif items := block.list:
            for item in items.items:
                _add_blocks(item.blocks, lines)
        elif inner := block.blocks:
            _add_blocks(inner, lines)
        elif block.kind == "code_block":
            lines.append(block.text)


def _inline_text(inlines: Iterable[Any]) -> str:
    text = ""
    for inline in inlines:
        if (kind := inline.kind) == "text":
            text += inline.text
        elif kind == "link":
            text += _inline_text(inline.content)
        elif kind != "anchor":
            text += "\n" if kind == "line_break" else " "
    return text


def _damaged_parts(package: ZipFile) -> Iterator[str]:
    """anydoc passes over a slide, sheet or chapter that it cannot read, and says nothing."""
    from zipfile import BadZipFile

    for name in package.namelist():
        if re.fullmatch(CONTENT_PART, name):
            try:
                end = package.read(name)[-400:].replace(b"\0", b"")  # it may be UTF-16
            except BadZipFile, zlib.error, EOFError:
                end = b""
            if not re.search(LAST_TAG, end):
                yield name


def _headers_and_footers(package: ZipFile) -> list[str]:
    """anydoc leaves out those of a DOCX, and a letterhead often says what a document is."""
    from xml.etree.ElementTree import fromstring

    parts = [item for item in package.infolist() if re.fullmatch(MARGIN_PART, item.filename)]
    if sum(part.file_size for part in parts) > limits.MAX_TEXT:
        raise limits.too_large("its unpacked markup", limits.MAX_TEXT)
    parts.sort(key=lambda part: ("footer" in part.filename, part.filename))
    roots = [fromstring(package.read(part)) for part in parts]
    lines = []
    for paragraph in (found for root in roots for found in root.iterfind(".//{*}p")):
        runs = paragraph.findall("{*}r/*") + paragraph.findall("*/{*}r/*")
        lines.append("".join((run.text or "") if run.tag.endswith("}t") else " " for run in runs))
    return list(dict.fromkeys(lines))  # a text box is stored twice


def _with_scans(text: str, losses: list[str], assets: list[Any], ocr: str | None) -> Extracted:
    """Pictures the size of a page, with hardly any text beside them, are scans pasted in."""
    files = (asset.data for asset in assets) if len(text) < CAPTION * len(assets) else ()
    pages = [file for file in files if (scans.pixels_of(file) or 0) >= scans.PAGE_PIXELS]
    if len(text) >= CAPTION * len(pages):
        return partly_read([text], losses)
    if ocr:
        texts, illegible = scans.recognise(scans.pictures_in(pages), len(pages), ocr)
        return partly_read([text, *texts], losses + illegible)
    return partly_read([text], [*losses, f"it is mostly pictures; {scans.ADD_OCR}"])


def read_parquet(data: bytes, ocr: str | None = None) -> list[Extracted]:
    """The cells that hold text, row by row."""
    from textcat.installation import require_extra

    try:
        require_extra("parquet", "pyarrow")
    except TextcatError as error:
        return [skipped(f"it is a Parquet table: {error}")]
    from pyarrow import parquet

    cells, length = [], 0
    for batch in parquet.ParquetFile(BytesIO(data)).iter_batches(100, use_threads=False):
        found = [x for row in batch.to_pylist() for x in row.values() if isinstance(x, str)]
        cells += found
        if (length := length + sum(map(len, found))) > limits.MAX_TEXT:
            raise limits.too_large("its text", limits.MAX_TEXT)
    return [Extracted("\n".join(cells))]

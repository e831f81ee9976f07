"""Word documents, with their tables, notes, headers and footers."""

import re
from io import BytesIO
from zipfile import ZipFile

from docx2txt.docx2txt import xml2text

from textcat.corpus.extract.extracted import Extracted, failed
from textcat.corpus.extract.limits import check_unpacked_size

# Word puts an encrypted document in the container of its old format.
OLD_CONTAINER = b"\xd0\xcf\x11\xe0"
# docx2txt's own list lacks the notes, and the document2.xml that Word for the web writes.
PARTS = ("document", "footnotes", "endnotes", "header", "footer")


def read(data: bytes) -> list[Extracted]:
    if data.startswith(OLD_CONTAINER):
        return [failed("it is password-protected, or an old .doc; save a plain .docx copy")]
    with ZipFile(BytesIO(data)) as archive:
        check_unpacked_size(archive)
        names = sorted(archive.namelist())
        parts = [n for part in PARTS for n in names if re.fullmatch(rf"word/{part}\d*\.xml", n)]
        if not parts:
            raise ValueError("it has no word/document.xml")
        return [Extracted("".join(xml2text(archive.read(part)) for part in parts).strip())]

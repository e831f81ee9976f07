"""OpenDocument text, with its tables and notes."""

from collections.abc import Iterator
from io import BytesIO
from xml.etree import ElementTree
from zipfile import ZipFile

from textcat.corpus.extract.extracted import Extracted, failed
from textcat.corpus.extract.limits import check_unpacked_size

# odfdo's own text of a table holds its cells' values in place of their words.
UNSEEN = {"automatic-styles", "tracked-changes", "annotation", "note-citation", "binary-data"}
SPACES = {"p": "\n", "h": "\n", "line-break": "\n", "tab": "\t", "s": " ", "note": " "}


def read(data: bytes) -> list[Extracted]:
    with ZipFile(BytesIO(data)) as archive:
        check_unpacked_size(archive)
        if b"encryption-data" in archive.read("META-INF/manifest.xml"):
            return [failed("it is password-protected; save a copy without the password")]
        content = ElementTree.fromstring(archive.read("content.xml"))
    return [Extracted("".join(_pieces(content)).strip())]


def _pieces(element: ElementTree.Element) -> Iterator[str]:
    tag = element.tag.rpartition("}")[2]
    if tag not in UNSEEN:
        yield SPACES.get(tag, "") + (element.text or "")
        for child in element:
            yield from _pieces(child)
        yield SPACES.get(tag, "") if len(element) or element.text else ""
    yield element.tail or ""

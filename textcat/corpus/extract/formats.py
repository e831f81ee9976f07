"""The document formats: a reader for each, and which of them a file is in.

A reader turns a file's bytes into its documents. It imports its own parser, so that a text file
costs no such import.
"""

import codecs
import re
from collections.abc import Callable, Iterator
from io import BytesIO
from itertools import accumulate
from typing import TYPE_CHECKING, Literal, NamedTuple

from textcat.corpus.extract import limits
from textcat.corpus.extract.decode import decode_text
from textcat.corpus.suffixes import TABLE_FORMATS
from textcat.errors import CorpusError

if TYPE_CHECKING:
    from email.message import Message
    from xml.etree.ElementTree import Element


class Extracted(NamedTuple):
    """A document's text or, with any status but `ok`, the reason that it has none."""

    text: str = ""
    status: Literal["ok", "empty", "skipped", "error"] = "ok"
    reason: str | None = None
    part: str | None = None  # which of a file's several documents this is

    def id_in(self, file: str) -> str:
        return file if self.part is None else f"{file}#{self.part}"


def skipped(reason: str) -> Extracted:
    return Extracted(status="skipped", reason=reason)


def failed(reason: str) -> Extracted:
    return Extracted(status="error", reason=reason)


def read_text(data: bytes) -> list[Extracted]:
    """Plain text and Markdown."""
    return [Extracted(decode_text(data))]


def read_sgm(data: bytes) -> list[Extracted]:
    """Reuters SGML: a document for each story."""
    from textcat.corpus.reuters import parse_stories

    documents = []
    try:
        for story in parse_stories(data, "the file"):
            documents.append(Extracted(story.text, part=story.id))
    except CorpusError as error:
        documents.append(failed(str(error)))
    return documents


HTML_UNSEEN = ["script", "style", "template", "noscript", "iframe"]
# These may start or end inside a word; any other tag parts words.
INLINE = ["a", "abbr", "b", "em", "font", "i", "mark", "small", "span", "strong", "sub", "u", "wbr"]
NESTING_TAG = re.compile(
    r"<(/?)(?:div|span|section|article|blockquote|[uod]l|table)\b", re.IGNORECASE
)


def read_html(data: bytes) -> list[Extracted]:
    """Web pages: the title and what a reader sees."""
    return [Extracted(visible_text(decode_text(data)))]


def visible_text(markup: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    # Parsing takes time in proportion to the square of the depth.
    steps = (-1 if closing else 1 for closing in NESTING_TAG.findall(markup))
    if max(accumulate(steps), default=0) > limits.MAX_HTML_DEPTH:
        raise CorpusError(f"its tags are nested over the limit of {limits.MAX_HTML_DEPTH:,} deep")
    page = LexborHTMLParser(markup)
    page.strip_tags(HTML_UNSEEN)
    page.unwrap_tags(INLINE, delete_empty=True)
    page.merge_text_nodes()
    return page.root.text(separator="\n").strip() if page.root else ""


def read_pdf(data: bytes) -> list[Extracted]:
    """PDF, by its text layer."""
    import pypdfium2

    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            return [failed("it is password-protected; save a copy without the password")]
        raise
    pages, length = [], 0
    with pdf:
        for page in pdf:
            pages.append(page.get_textpage().get_text_bounded())
            page.close()
            length += len(pages[-1])
            if length > limits.MAX_TEXT:
                raise limits.too_large("its text", limits.MAX_TEXT)
    # These stand for a hyphen that split a word at the end of a line.
    text = "\n".join(pages).replace("\x02", "").replace("\ufffe", "")
    if not text.strip():
        return [Extracted(status="empty", reason="it has no text layer; if it is a scan, run OCR")]
    return [Extracted(text)]


# Word puts an encrypted document in the container of its old format.
OLD_CONTAINER = b"\xd0\xcf\x11\xe0"
# docx2txt's own list lacks the notes, and the document2.xml that Word for the web writes.
PARTS = ("document", "footnotes", "endnotes", "header", "footer")


def read_docx(data: bytes) -> list[Extracted]:
    """Word documents, with their tables, notes, headers and footers."""
    from zipfile import ZipFile

    from docx2txt.docx2txt import xml2text

    if data.startswith(OLD_CONTAINER):
        return [failed("it is password-protected, or an old .doc; save a plain .docx copy")]
    with ZipFile(BytesIO(data)) as archive:
        limits.check_unpacked_size(archive)
        names = sorted(archive.namelist())
        parts = [n for part in PARTS for n in names if re.fullmatch(rf"word/{part}\d*\.xml", n)]
        if not parts:
            raise ValueError("it has no word/document.xml")
        return [Extracted("".join(xml2text(archive.read(part)) for part in parts).strip())]


# ODT is read here because the odfdo library gives a table's cell values in place of their words.
ODT_UNSEEN = {"automatic-styles", "tracked-changes", "annotation", "note-citation", "binary-data"}
ODT_SPACES = {"p": "\n", "h": "\n", "line-break": "\n", "tab": "\t", "s": " ", "note": " "}


def read_odt(data: bytes) -> list[Extracted]:
    """OpenDocument text, with its tables and notes."""
    from xml.etree import ElementTree
    from zipfile import ZipFile

    with ZipFile(BytesIO(data)) as archive:
        limits.check_unpacked_size(archive)
        if b"encryption-data" in archive.read("META-INF/manifest.xml"):
            return [failed("it is password-protected; save a copy without the password")]
        content = ElementTree.fromstring(archive.read("content.xml"))
    return [Extracted("".join(_odt_pieces(content)).strip())]


def _odt_pieces(element: "Element") -> Iterator[str]:
    tag = element.tag.rpartition("}")[2]
    if tag not in ODT_UNSEEN:
        yield ODT_SPACES.get(tag, "") + (element.text or "")
        for child in element:
            yield from _odt_pieces(child)
        yield ODT_SPACES.get(tag, "") if len(element) or element.text else ""
    yield element.tail or ""


# Pictures are long runs of hexadecimal digits, which striprtf would step through one by one.
PICTURE = re.compile(r"(?<=[\s}])[0-9a-fA-F\r\n]{512,}")


def read_rtf(data: bytes) -> list[Extracted]:
    """Rich Text Format."""
    from striprtf.striprtf import rtf_to_text

    markup = data.removeprefix(codecs.BOM_UTF8).decode("latin-1").strip("\0\t\n\r ")
    if not markup.startswith("{\\rtf"):
        raise ValueError("it does not start with {\\rtf")
    if not markup.endswith("}") and markup.count("{") > markup.count("}"):
        return [failed("it is cut short; get a whole copy")]
    if "\\bin" not in markup:
        markup = PICTURE.sub("", markup)
        # striprtf applies the file's code page only to escaped bytes.
        markup = re.sub("[\x80-\xff]", lambda byte: f"\\'{ord(byte[0]):x}", markup)
    text = rtf_to_text(markup, errors="replace")
    # RTF spells a character beyond the first 65,536 as two halves.
    return [Extracted(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))]


def read_eml(data: bytes) -> list[Extracted]:
    """Mail: the subject, and the body in one of its forms. Attachments are left out."""
    import email.policy

    # `email` leaves a body undecoded if a space follows the name of its transfer encoding.
    lines = (line.rstrip(b" \t") for line in data.removeprefix(codecs.BOM_UTF8).splitlines())
    message = email.message_from_bytes(b"\n".join(lines), policy=email.policy.default)
    bodies = (_text_of(message.get_body([form])) for form in ("plain", "html"))
    body = next((text for text in bodies if text.strip()), "")
    if not body and any(map(_is_undivided, message.walk())):
        return [failed("it is damaged: the boundary between its parts is missing")]
    return [Extracted(f"{message.get('subject', '')}\n\n{body}".strip())]


def _is_undivided(part: "Message") -> bool:
    content = part.get_payload(decode=True)  # None, once it is divided
    return part.get_content_maintype() == "multipart" and bool(content)


def _text_of(part: "Message | None") -> str:
    content = part.get_payload(decode=True) if part is not None else None
    if part is None or not isinstance(content, bytes):
        return ""
    try:
        text = content.decode(part.get_content_charset("ascii"))
    except (LookupError, ValueError):  # the mail names no charset, or a wrong one
        text = decode_text(content)
    return visible_text(text) if part.get_content_subtype() == "html" else text


class Format(NamedTuple):
    read: Callable[[bytes], list[Extracted]]
    extensions: tuple[str, ...]
    signatures: tuple[bytes, ...] = ()  # how its files start, in lower case
    isolated: bool = True  # whether its parser could crash or hang


TEXT = Format(read_text, ("txt", "text", "md", "markdown"), isolated=False)
FORMATS = (
    TEXT,
    Format(read_sgm, ("sgm",), (b"<!doctype lewis", b"<reuters "), isolated=False),
    Format(read_html, ("html", "htm", "xhtml"), (b"<!doctype html", b"<html")),
    Format(read_pdf, ("pdf",), (b"%pdf-",)),
    Format(read_docx, ("docx",)),
    Format(read_odt, ("odt",)),
    Format(read_rtf, ("rtf",), (b"{\\rtf",)),
    Format(read_eml, ("eml",)),
)
NOT_DOCUMENTS = {
    "an image": "avif bmp eps gif heic ico jpeg jpg png psd svg tif tiff webp",
    "sound or video": "avi flac m4a mkv mov mp3 mp4 ogg wav webm",
    "an archive; unpack it first": "7z bz2 gz rar tar tgz xz zip",
    "a table; give it to `textcat label` by name": " ".join(TABLE_FORMATS).replace(".", ""),
    "a format that textcat cannot read; save it as PDF": "doc epub msg odp pages ppt pptx",
}

BY_EXTENSION = {extension: kind for kind in FORMATS for extension in kind.extensions}
SKIPPED = {
    extension: what
    for what, extensions in NOT_DOCUMENTS.items()
    for extension in extensions.split()
}
_SIGNATURES = tuple(signature for kind in FORMATS for signature in kind.signatures)


def extension_of(name: str) -> str:
    _, dot, extension = name.rpartition(".")
    return extension.lower() if dot else ""


def format_of(data: bytes, extension: str) -> Format:
    """A known signature overrules the extension: web pages get saved as .txt, RTF as .docx."""
    start = data[:64].lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    if start.startswith(_SIGNATURES):
        return next(kind for kind in FORMATS if start.startswith(kind.signatures))
    return BY_EXTENSION.get(extension, TEXT)


def is_slow_to_read(name: str) -> bool:
    """Whether, by its extension, a file needs a parser in another process."""
    return BY_EXTENSION.get(extension_of(name), TEXT).isolated

"""The list of formats, and which of them a file is in.

A reader turns a file's bytes into its documents. It imports its own parser, so that a text file
costs no such import. Archives and mailboxes have no reader: `containers` unpacks them.
"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from textcat.corpus.extract import mail, office, outlook, pdf, scans, text
from textcat.corpus.extract.extracted import Extracted
from textcat.corpus.suffixes import TABLE_FORMATS

HEAD = 8192  # bytes that are enough to tell a file's format


class Format(NamedTuple):
    name: str
    read: Callable[[bytes, str | None], list[Extracted]] | None
    extensions: str
    signatures: tuple[bytes, ...] = ()  # how its files start, in lower case
    isolated: bool = True  # whether its parser could crash or hang


TEXT = Format("text", text.read_text, "txt text md markdown", isolated=False)
XML = Format("xml", text.read_xml, "xml", (b"<?xml ",), isolated=False)
HTML = Format("html", text.read_html, "html htm xhtml", (b"<!doctype html", b"<html"))
OFFICE = Format(
    "office",
    office.read_office,
    "doc docx docm odt rtf epub ppt pptx pptm pps ppsx odp xls xlsx xlsm xlsb ods",
    (b"{\\rtf", office.ZIP.lower(), office.COMPOUND_FILE),
)
MAIL = Format("eml", mail.read_eml, "eml mht mhtml")
OUTLOOK = Format("msg", outlook.read_msg, "msg")
PICTURE = Format(
    "image",
    scans.read_picture,
    "bmp gif jpeg jpg png tif tiff webp",
    (b"\x89png\r\n", b"\xff\xd8\xff", b"ii*\0", b"mm\0*"),
)
MAILBOX = Format("mbox", None, "mbox mbx")
ZIP = Format("zip", None, "zip")
TAR = Format("tar", None, "tar")
GZIP = Format("gz", None, "gz tgz", (b"\x1f\x8b\x08",))
BZIP2 = Format("bz2", None, "bz2 tbz2", tuple(b"bzh%d1ay&sy" % level for level in range(1, 10)))
XZ = Format("xz", None, "xz txz", (b"\xfd7zxz\0",))
ZSTD = Format("zst", None, "zst tzst", (b"(\xb5/\xfd",))
# The formats that compress one file, and the module that opens each.
COMPRESSED = {GZIP: "gzip", BZIP2: "bz2", XZ: "lzma", ZSTD: "compression.zstd"}
FORMATS = (
    TEXT,
    Format("json", text.read_json, "json jsonl ndjson", isolated=False),
    Format("sgm", text.read_sgm, "sgm", (b"<!doctype lewis", b"<reuters "), isolated=False),
    XML,
    HTML,
    Format("pdf", pdf.read_pdf, "pdf", (b"%pdf-",)),
    OFFICE,
    Format("parquet", office.read_parquet, "parquet pq"),
    *(MAIL, OUTLOOK, PICTURE),
    *(MAILBOX, ZIP, TAR, *COMPRESSED),
)
NOT_DOCUMENTS = {
    "an image": "avif eps heic ico psd svg",
    "sound or video": "avi flac m4a mkv mov mp3 mp4 ogg wav webm",
    "an archive that textcat cannot read; unpack it first": "7z rar",
    "an Outlook mailbox; export it as mbox or .msg files": "pst ost",
    "an Arrow table; give it to `textcat label` by name": "arrow feather",
    "a mail program's index": "msf",
    "a format that textcat cannot read; save it as PDF": "pages numbers",
}

KNOWN = {extension: kind for kind in FORMATS for extension in kind.extensions.split()}
# The formats that are documents even when a user names them, and never a table.
BY_EXTENSION = {
    extension: kind
    for extension, kind in KNOWN.items()
    if f".{extension}" not in TABLE_FORMATS and kind not in (XML, ZIP, TAR, *COMPRESSED)
}
SKIPPED = {
    extension: what
    for what, extensions in NOT_DOCUMENTS.items()
    for extension in extensions.split()
}
_SIGNATURES = tuple(signature for kind in FORMATS for signature in kind.signatures)
# Programs also save plain text under these, as "Word", "Excel" and "message" files.
_OFTEN_TEXT = ("doc", "xls", "msg")
# The first member of a ZIP file that is an office document.
_PACKAGE_PARTS = (b"[Content_Types]", b"mimetype", b"_rels", b"docProps", b"word/", b"xl/", b"ppt/")

_DATED = rb"(?=.{0,300}\d\d:\d\d)(?=.{0,300}\b(?:19|20)\d\d\b).{1,300}"
_HEADER_NEXT = rb"(?:\r\n?|\n)(?=[\w-]{1,80}:)"
# The line above each message of an mbox. A sentence of a body may start with "From " too.
MBOX_SEPARATOR = rb"From (?:\S{0,100}|%b)%b" % (_DATED, _HEADER_NEXT)
_MBOX_START = rb"(?:\xef\xbb\xbf)?\s{0,60}From " + _DATED + _HEADER_NEXT
_HEADERS = re.compile(rb"(?:[A-Za-z][\w-]{0,80}:.*\n(?:[ \t].*\n)*+){2,}+")
_MIME_HEADER = rb"(?im)^(?:mime-version:|content-transfer-encoding:|content-type: *multipart/)"
_MAIL_HEADER = rb"(?im)^(?:(?:from|message-id|return-path|delivered-to):.*@|received: from )"


def extension_of(name: str) -> str:
    _, dot, extension = name.rpartition(".")
    return extension.lower() if dot and "/" not in extension and "\\" not in extension else ""


def format_of(data: bytes, extension: str) -> Format:
    """A known signature overrules the extension: web pages get saved as .txt, RTF as .docx."""
    named = KNOWN.get(extension)
    start = data[:64].lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    if data[257:263] in (b"ustar\0", b"ustar ") and b"\0" in data[:257]:
        return TAR
    if start.startswith(_SIGNATURES):
        return _by_signature(start, data, extension)
    if start.startswith(b"from ") and re.match(_MBOX_START, data):
        # Some programs save one message with its separator.
        return MAIL if named is MAIL else MAILBOX
    if named is MAILBOX or named is MAIL:
        return named
    if b":" in start and _is_mail(data, named):
        return MAIL
    if extension in _OFTEN_TEXT or named in COMPRESSED:  # a browser may have unpacked it
        return TEXT
    return named or TEXT


def format_on_disk(path: str) -> Format:
    try:
        with Path(path).open("rb") as file:
            return format_of(file.read(HEAD), extension_of(path))
    except OSError:  # reading it will say why
        return TEXT


def _by_signature(start: bytes, data: bytes, extension: str) -> Format:
    kind = next(kind for kind in FORMATS if start.startswith(kind.signatures))
    if kind is XML and (KNOWN.get(extension) is HTML or b"<html" in data[:512]):
        return HTML
    if data.startswith(office.COMPOUND_FILE) and extension == "msg":
        return OUTLOOK
    # Many programs' own files are ZIP files, whose members are no documents.
    is_unnamed_archive = not extension and not data[30:50].startswith(_PACKAGE_PARTS)
    if data.startswith(office.ZIP) and (extension == "zip" or is_unnamed_archive):
        return ZIP
    return kind


def _is_mail(data: bytes, named: Format | None) -> bool:
    """A Maildir's messages have no extension. Under a known one, only MIME needs decoding."""
    head = data[:HEAD].removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not (headers := _HEADERS.match(head)):
        return False
    marks = (_MIME_HEADER,) if named and named is not OUTLOOK else (_MIME_HEADER, _MAIL_HEADER)
    return any(re.search(mark, headers[0]) for mark in marks)


def file_type(kind: Format, extension: str) -> str:
    """What a summary calls a file: its extension if that is a known one and true."""
    known = (
        KNOWN.get(extension) == kind
        or (kind == TEXT and f".{extension}" in TABLE_FORMATS)
        or (kind, extension) == (MAIL, "mbox")
    )
    return extension if known else kind.name

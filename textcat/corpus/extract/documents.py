"""Read a document in any format. Bad files never raise: they come back with a status."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from textcat.corpus.extract import limits
from textcat.corpus.extract.decode import NotTextError, decode_text
from textcat.corpus.extract.extracted import Extracted, failed, skipped
from textcat.errors import TextcatError


class Format(NamedTuple):
    module: str  # in formats/
    extensions: tuple[str, ...]
    signatures: tuple[bytes, ...] = ()  # how its files start, in lower case
    isolated: bool = True  # whether its parser could crash or hang


TEXT = Format("text", ("txt", "text", "md", "markdown"), isolated=False)
FORMATS = (
    TEXT,
    Format("sgm", ("sgm",), (b"<!doctype lewis", b"<reuters "), isolated=False),
    Format("html", ("html", "htm", "xhtml"), (b"<!doctype html", b"<html")),
    Format("pdf", ("pdf",), (b"%pdf-",)),
    Format("docx", ("docx",)),
    Format("odt", ("odt",)),
    Format("rtf", ("rtf",), (b"{\\rtf",)),
    Format("eml", ("eml",)),
)
NOT_DOCUMENTS = {
    "an image": "avif bmp eps gif heic ico jpeg jpg png psd svg tif tiff webp",
    "sound or video": "avi flac m4a mkv mov mp3 mp4 ogg wav webm",
    "an archive; unpack it first": "7z bz2 gz rar tar tgz xz zip",
    "a table; give it to `textcat label` by name": "arff csv jsonl ods parquet tsv xls xlsx",
    "a format that textcat cannot read; save it as PDF": "doc epub msg odp pages ppt pptx",
}

_BY_EXTENSION = {extension: kind for kind in FORMATS for extension in kind.extensions}
_SKIPPED = {name: what for what, names in NOT_DOCUMENTS.items() for name in names.split()}
_SIGNATURES = tuple(signature for kind in FORMATS for signature in kind.signatures)
_HEAD = 65536


def read_files(names: Iterable[str | Path]) -> Iterator[tuple[str, Extracted]]:
    """The id and content of each document in files that a user named; `-` is standard input."""
    for name in map(str, names):
        if name == "-":
            documents = documents_from_bytes(sys.stdin.buffer.read(limits.MAX_FILE + 1))
        else:
            documents = read_documents(name)
        for document in documents:
            yield printable_name(document.id_in(name)), document


def printable_name(name: str) -> str:
    """A file name as valid Unicode: a byte that is not UTF-8 becomes `\\xNN`."""
    return name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace")


def read_documents(path: str | Path) -> list[Extracted]:
    """The documents in one file: always at least one. A pipe is read to its end."""
    extension = _extension(str(path))
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs more than the read)
            if extension in _SKIPPED:
                return _read(b"", extension)
            about = os.fstat(file.fileno())
            if not stat.S_ISREG(about.st_mode):
                with open(file.fileno(), "rb", closefd=False) as stream:
                    return _read(stream.read(limits.MAX_FILE + 1), extension)
            if about.st_size > limits.MAX_TEXT:
                _check_size(file.read(_HEAD), about.st_size, extension)
                file.seek(0)
            return _read(file.readall(), extension)
    except IsADirectoryError:
        return [failed("it is a folder; use `textcat label` for folders")]
    except OSError as error:
        return [failed(f"cannot read it: {error.strerror or error}")]
    except TextcatError as error:
        return [_refusal(error, extension)]


def documents_from_bytes(data: bytes, name: str = "") -> list[Extracted]:
    """As `read_documents`. Only the extension of `name` matters, and no file is opened."""
    return _read(data, _extension(name))


def is_slow_to_read(name: str) -> bool:
    """Whether, by its extension, a file needs a parser in another process."""
    return _BY_EXTENSION.get(_extension(name), TEXT).isolated


def _read(data: bytes, extension: str) -> list[Extracted]:
    if extension in _SKIPPED:
        return [skipped(f"it is {_SKIPPED[extension]}")]
    if not data:
        return [Extracted(status="empty", reason="the file is empty")]
    try:
        if len(data) > limits.MAX_TEXT:
            _check_size(data[:_HEAD], len(data), extension)
        kind = _format(data, extension)
        if not kind.isolated:
            return _parse(kind.module, data)
        from textcat.corpus.extract.isolation import call_isolated

        return call_isolated(_parse_guarded, kind.module, data)
    except TextcatError as error:
        return [_refusal(error, extension)]


def _extension(name: str) -> str:
    _, dot, extension = name.rpartition(".")
    return extension.lower() if dot else ""


def _format(data: bytes, extension: str) -> Format:
    """Content decides where it is plain to see: web pages get saved as .txt, RTF as .docx."""
    start = data[:64].lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    if start.startswith(_SIGNATURES):
        return next(kind for kind in FORMATS if start.startswith(kind.signatures))
    return _BY_EXTENSION.get(extension, TEXT)


def _check_size(head: bytes, size: int, extension: str) -> None:
    kind = _format(head, extension)
    if kind is TEXT:
        decode_text(head)  # a big binary file is no document, rather than too long a one
    limit = limits.MAX_FILE if kind.isolated else limits.MAX_TEXT
    if size > limit:
        raise limits.too_large("the file", limit)


def _refusal(error: TextcatError, extension: str) -> Extracted:
    if isinstance(error, NotTextError) and extension not in _BY_EXTENSION:
        return skipped(str(error))
    return failed(str(error))


def _parse(module: str, data: bytes) -> list[Extracted]:
    name = f"textcat.corpus.extract.formats.{module}"
    documents = (sys.modules.get(name) or import_module(name)).read(data)
    return [_checked(document) for document in documents]


def _parse_guarded(module: str, data: bytes) -> list[Extracted]:
    try:
        return _parse(module, data)
    except TextcatError as error:
        return [failed(str(error))]
    except MemoryError:
        return [failed(f"reading it needs over {limits.PARSER_MEMORY // limits.MB} MB of memory")]
    except RecursionError:
        return [failed("its parts are nested too deeply")]
    except Exception as error:  # each library has its own errors for damaged files
        return [failed(f"it is damaged, or not {module.upper()}: {str(error)[:200]}")]


def _checked(document: Extracted) -> Extracted:
    if len(document.text) > limits.MAX_TEXT:
        raise limits.too_large("its text", limits.MAX_TEXT)
    if document.status == "ok" and (not document.text or document.text.isspace()):
        return Extracted(status="empty", reason="it has no text", part=document.part)
    return document

"""Read a document in any format. Bad files never raise: they come back with a status."""

import atexit
import operator
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from textcat.corpus.extract import limits
from textcat.corpus.extract.decode import NotTextError, decode_text
from textcat.corpus.extract.formats import (
    BY_EXTENSION,
    SKIPPED,
    TEXT,
    Extracted,
    Format,
    extension_of,
    failed,
    format_of,
    skipped,
)
from textcat.corpus.wording import printable_name
from textcat.errors import CorpusError, TextcatError

if TYPE_CHECKING:
    from textcat.processes import Pool

_HEAD = 65536  # bytes that are enough to tell a file's format
_MOST_PARSERS = 64  # a bound only: one starts for each thread that is reading at the same time


def read_files(names: Iterable[str | Path]) -> Iterator[tuple[str, Extracted]]:
    """The id and content of each document in files that a user named; `-` is standard input."""
    for name in map(str, names):
        documents = _read_stream(sys.stdin.buffer, "") if name == "-" else read_documents(name)
        for document in documents:
            yield printable_name(document.id_in(name)), document


def read_documents(path: str | Path) -> list[Extracted]:
    """The documents in one file: always at least one. A pipe is read to its end."""
    extension = extension_of(str(path))
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs more than the read)
            if extension in SKIPPED:
                return _read(b"", extension)
            about = os.fstat(file.fileno())
            if not stat.S_ISREG(about.st_mode):
                with open(file.fileno(), "rb", closefd=False) as stream:
                    return _read_stream(stream, extension)
            if about.st_size > limits.MAX_TEXT:
                _check_size(file.read(_HEAD), about.st_size, extension)
                file.seek(0)
            return _read(file.readall(), extension)
    except OSError as error:
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir can raise)
            return [failed("it is a folder; use `textcat label` for folders")]
        return [failed(f"cannot read it: {error.strerror or error}")]
    except TextcatError as error:
        return [_refusal(error, extension)]


def documents_from_bytes(data: bytes, name: str = "") -> list[Extracted]:
    """As `read_documents`. Only the extension of `name` matters, and no file is opened."""
    return _read(data, extension_of(name))


def _read_stream(stream: IO[bytes], extension: str) -> list[Extracted]:
    """Its size is unknown, and it may have no end: read no more than its format's limit."""
    data = stream.read(limits.MAX_TEXT + 1)
    if len(data) > limits.MAX_TEXT and format_of(data, extension).isolated:
        data += stream.read(limits.MAX_FILE - limits.MAX_TEXT)
    return _read(data, extension)


def _read(data: bytes, extension: str) -> list[Extracted]:
    if extension in SKIPPED:
        return [skipped(f"it is {SKIPPED[extension]}")]
    if not data:
        return [Extracted(status="empty", reason="the file is empty")]
    try:
        if len(data) > limits.MAX_TEXT:
            _check_size(data[:_HEAD], len(data), extension)
        kind = format_of(data, extension)
        return call_isolated(_parse_guarded, kind, data) if kind.isolated else _parse(kind, data)
    except TextcatError as error:
        return [_refusal(error, extension)]


def _check_size(head: bytes, size: int, extension: str) -> None:
    kind = format_of(head, extension)
    if kind is TEXT:
        decode_text(head)  # a big binary file is no document, rather than too long a one
    limit = limits.MAX_FILE if kind.isolated else limits.MAX_TEXT
    if size > limit:
        raise limits.too_large("the file", limit)


def _refusal(error: TextcatError, extension: str) -> Extracted:
    if isinstance(error, NotTextError) and extension not in BY_EXTENSION:
        return skipped(str(error))
    return failed(str(error))


def _parse(kind: Format, data: bytes) -> list[Extracted]:
    return [_checked(document) for document in kind.read(data)]


def _parse_guarded(kind: Format, data: bytes) -> list[Extracted]:
    try:
        return _parse(kind, data)
    except TextcatError as error:
        return [failed(str(error))]
    except MemoryError:
        return [failed(f"reading it needs over {limits.PARSER_MEMORY // limits.MB} MB of memory")]
    except RecursionError:
        return [failed("its parts are nested too deeply")]
    except Exception as error:  # each library has its own errors for damaged files
        return [failed(f"it is damaged, or not {kind.extensions[0].upper()}: {str(error)[:200]}")]


def _checked(document: Extracted) -> Extracted:
    if len(document.text) > limits.MAX_TEXT:
        raise limits.too_large("its text", limits.MAX_TEXT)
    if document.status == "ok" and (not document.text or document.text.isspace()):
        return Extracted(status="empty", reason="it has no text", part=document.part)
    return document


def call_isolated(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a parser in a helper process, so that a crash or a hang costs only a CorpusError."""
    from textcat.processes import WorkerLostError, WorkerTimeoutError

    pool = _parsers(os.getpid())
    try:
        return pool.submit(function, *arguments, seconds=limits.PARSER_SECONDS)()
    except WorkerTimeoutError:
        raise CorpusError(f"reading it took over {limits.PARSER_SECONDS:g} seconds") from None
    except WorkerLostError:
        raise CorpusError("its parser crashed; the file is probably damaged") from None
    except (KeyboardInterrupt, SystemExit):  # or Python would wait for the parser before it exits
        _parsers.cache_clear()
        pool.close()
        raise


@cache
def _parsers(pid: int) -> "Pool":
    """One pool for each process: a forked worker cannot use its parent's."""
    from textcat.processes import Pool

    pool = Pool(operator.call, _MOST_PARSERS, memory=limits.PARSER_MEMORY)
    atexit.register(lambda: pool.close() if os.getpid() == pid else None)
    return pool

"""Read documents in any format. Bad files never raise: they come back with a status.

`ocr` is the languages to read scans in, from `scans.choose_languages`, or None to leave them.
"""

import atexit
import operator
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from io import BytesIO
from itertools import zip_longest
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from textcat.corpus.extract import limits
from textcat.corpus.extract.containers import (
    EMPTY_FILE,
    Member,
    Unpacker,
    reason_to_leave,
    refusal,
    too_deep,
)
from textcat.corpus.extract.extracted import NO_TEXT, Extracted, failed, partly_read
from textcat.corpus.extract.formats import (
    KNOWN,
    SKIPPED,
    TEXT,
    Format,
    extension_of,
    file_type,
    format_of,
)
from textcat.corpus.extract.text import plain_text
from textcat.corpus.wording import printable_name, quoted
from textcat.errors import CorpusError

if TYPE_CHECKING:
    from textcat.processes import Pool


_SMALL_FILE = 2**17  # bytes that are read in one call, before the format is known
_READING = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_GROUP = 20  # small files in one call to a helper
_MOST_PARSERS = 64  # a bound only: one starts for each thread that is reading at the same time


def read_files(
    names: Iterable[str | Path], ocr: str | None = None
) -> Iterator[tuple[str, Extracted]]:
    """The id and content of each document in files that a user named; `-` is standard input."""
    members = (
        (name, member)
        for name in map(str, names)
        for member in (
            _of_pipe(sys.stdin.buffer, "", ocr) if name == "-" else members_of(name, ocr)
        )
    )
    for name, document in read_members(members, ocr):
        yield printable_name(document.id_in(name)), document


def documents_from_bytes(
    data: bytes, name: str = "", ocr: str | None = None
) -> Iterator[Extracted]:
    """The documents in a file's content. Only the extension of `name` matters."""
    for member in Unpacker(len(data), ocr).members(BytesIO(data), name):
        yield from read_member(member, ocr)


def read_if_plain(path: str, size: int) -> Extracted | None:
    """A short cut, of a third of the time, for a small text file with nothing to remark on."""
    if KNOWN.get(extension := extension_of(path)) is not TEXT or not 0 < size <= _SMALL_FILE:
        return None
    try:
        file = os.open(path, _READING)
        try:
            data = os.read(file, size + 1)
        finally:
            os.close(file)
        if len(data) != size or format_of(data, extension) is not TEXT:
            return None
        text = plain_text(data)
    except OSError, CorpusError:
        return None
    return Extracted(text, "ok", None, None, extension) if text and not text.isspace() else None


def members_of(path: str, ocr: str | None = None) -> Iterator[Member]:
    """The members of an archive or a mailbox, lazily, or else the file itself."""
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs more than the read)
            size = os.fstat(file.fileno()).st_size
            if 0 < size <= _SMALL_FILE:  # most files: a short cut
                data, extension = file.readall(), extension_of(path)
                member = Member(data, extension, format_of(data, extension))
                if member.kind.read and not reason_to_leave(data, member, ocr):
                    yield member
                else:
                    yield from Unpacker(size, ocr).members(BytesIO(data), path)
                return
            with open(file.fileno(), "rb", closefd=False) as stream:
                if size and file.seekable():
                    yield from Unpacker(size, ocr).members(stream, path)
                else:
                    yield from _of_pipe(stream, path, ocr)
    except OSError as error:
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir can raise)
            yield Member(failed("it is a folder; use `textcat label` for folders"))
        else:
            yield Member(failed(f"cannot read it: {error.strerror or error}"), extension_of(path))


def _of_pipe(pipe: IO[bytes], name: str, ocr: str | None) -> Iterator[Member]:
    return Unpacker(0, ocr).members(pipe, name)


def read_members[Tag](
    members: Iterable[tuple[Tag, Member]], ocr: str | None
) -> Iterator[tuple[Tag, Extracted]]:
    """The documents of many members, each with its member's tag.

    Small ones go to the helper process together: a call costs more than parsing one of them.
    """
    group: list[tuple[Tag, Member]] = []
    for tag, member in members:
        content = member.content
        small = member.kind.isolated and isinstance(content, bytes) and len(content) <= _SMALL_FILE
        if group and (not small or len(group) == _GROUP):
            yield from _read_group(group, ocr)
            group = []
        if small:
            group.append((tag, member))
        else:
            for document in read_member(member, ocr):
                yield tag, document
    yield from _read_group(group, ocr)


def _read_group[Tag](
    group: list[tuple[Tag, Member]], ocr: str | None
) -> Iterator[tuple[Tag, Extracted]]:
    parsed = []
    if len(group) > 1:
        with suppress(CorpusError):  # a crash or a hang: one by one, it will cost only its cause
            parsed = call_isolated(_parse_each, [member for _, member in group], ocr)
    for (tag, member), ready in zip_longest(group, parsed):
        for document in read_member(member, ocr, parsed=ready):
            yield tag, document


def _parse_each(members: list[Member], ocr: str | None) -> list[list[Extracted]]:
    """It stops early if they unpack to much text."""
    from textcat.processes import restart_timer

    parsed, length = [], 0
    for content, extension, kind, _, _ in members:
        assert isinstance(content, bytes)
        restart_timer()
        parsed.append(_parse_guarded(kind, content, ocr, extension))
        if (length := length + len(parsed[-1][0].text)) > limits.MAX_TEXT:
            break
    return parsed


def read_member(
    member: Member,
    ocr: str | None = None,
    unpacker: Unpacker | None = None,
    parsed: list[Extracted] | None = None,
) -> list[Extracted]:
    """Its documents, each with the texts of its attachments.

    `unpacker` is that of the mail that it is attached to; `parsed` is what its reader gave.
    """
    content, extension, kind, part, depth = member
    try:
        if isinstance(content, Extracted):
            documents = [content]
        elif kind.isolated:
            documents = parsed or call_isolated(_parse_guarded, kind, content, ocr, extension)
        else:
            documents = _parse(kind, content, ocr)
        if documents[0].attachments and isinstance(content, bytes):
            unpacker = unpacker or Unpacker(len(content), ocr)
            documents = [_with_attachments(documents[0], depth + 1, ocr, unpacker)]
    except CorpusError as error:
        documents = [refusal(error, extension)]
    unknown = documents[0].status == "skipped" and kind.name in ("text", "office")
    name = extension if extension in SKIPPED else "other" if unknown else file_type(kind, extension)
    return [_finished(document, part, name) for document in documents]


def _finished(document: Extracted, outer: str | None, file_type: str) -> Extracted:
    text, status, reason, part, _, _ = document
    if not text or text.isspace():
        text = ""
        if status == "ok":
            status, reason = "empty", NO_TEXT
        elif status == "review":  # all that it had was lost
            status = "empty"
    part = part if outer is None else outer if part is None else f"{outer}/{part}"
    return Extracted(text, status, reason, part, file_type)


def _with_attachments(
    document: Extracted, depth: int, ocr: str | None, unpacker: Unpacker
) -> Extracted:
    """Each is parsed in a call of its own, so that a bad one costs only itself."""
    if depth > limits.MAX_NESTING:
        raise too_deep()
    texts, losses = [document.text], [document.reason] if document.reason else []
    length = len(document.text)
    for name, data in document.attachments:
        for member in unpacker.members(BytesIO(data), name, depth):
            for found in read_member(member, ocr, unpacker):
                length += len(found.text)
                if length <= limits.MAX_TEXT:
                    texts.append(found.text)
                if found.reason and found.reason not in (NO_TEXT, EMPTY_FILE.reason):
                    how = "was read only in part" if found.text else "could not be read"
                    where = quoted(found.id_in(name))
                    losses.append(f"an attachment {how}: {where} ({found.reason})")
            if length > limits.MAX_TEXT:
                loss = limits.too_large("its text with the attachments", limits.MAX_TEXT)
                return partly_read(texts, [str(loss), *losses])
    return partly_read(texts, losses)


def _parse(kind: Format, data: bytes, ocr: str | None) -> list[Extracted]:
    assert kind.read
    documents = kind.read(data, ocr) or [Extracted()]
    if len(documents[0].text) > limits.MAX_TEXT:
        raise limits.too_large("its text", limits.MAX_TEXT)
    return documents


def _parse_guarded(kind: Format, data: bytes, ocr: str | None, extension: str) -> list[Extracted]:
    try:
        return _parse(kind, data, ocr)
    except CorpusError as error:
        return [refusal(error, extension)]
    except MemoryError:
        return [failed(f"reading it needs over {limits.PARSER_MEMORY // limits.MB} MB of memory")]
    except RecursionError:
        return [failed("its parts are nested too deeply")]
    except Exception as error:  # each library has its own errors for damaged files
        name = file_type(kind, extension).upper()
        return [failed(f"it is damaged, or not {name}: {str(error)[:200]}")]


def call_isolated(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a parser in a helper process, so that a crash or a hang costs only a CorpusError."""
    from textcat.processes import WorkerLostError, WorkerTimeoutError

    pool = _parsers(os.getpid())
    try:
        return pool.call(function, *arguments, seconds=limits.PARSER_SECONDS)
    except WorkerTimeoutError:
        raise CorpusError(f"reading it took over {limits.PARSER_SECONDS:g} seconds") from None
    except WorkerLostError:
        raise CorpusError("its parser crashed; the file is probably damaged") from None
    except KeyboardInterrupt, SystemExit:  # or Python would wait for the parser before it exits
        _parsers.cache_clear()
        pool.close()
        raise


@cache
def _parsers(pid: int) -> Pool:
    """One pool for each process: a forked worker cannot use its parent's."""
    from textcat.processes import Pool

    pool = Pool(operator.call, _MOST_PARSERS, memory=limits.PARSER_MEMORY)
    atexit.register(lambda: pool.close() if os.getpid() == pid else None)
    return pool

"""Cut a file into members: the files of an archive, the messages of a mailbox, or just itself.

Members come one at a time, in memory. Nothing is written to disk, whatever a member's name.
"""

import re
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from io import BytesIO
from typing import IO, Any, NamedTuple

from textcat.corpus.extract import formats, limits
from textcat.corpus.extract.decode import NotTextError, decode_text
from textcat.corpus.extract.extracted import LOCKED, Extracted, failed, skipped
from textcat.corpus.extract.formats import Format, extension_of, format_of
from textcat.corpus.extract.limits import MB, is_bomb
from textcat.corpus.extract.scans import ADD_OCR
from textcat.corpus.extract.streams import Allowance, BombError, Sips, Stream, bomb
from textcat.errors import CorpusError

MEMBER_COST = 1024  # counted as unpacked bytes, so that a flood of empty members is refused too
# What macOS adds to an archive for each file. It holds no text.
APPLE_METADATA = r"(?:^|/)(?:__MACOSX/|\._[^/]*$|\.DS_Store$)"
EMPTY_FILE = Extracted(status="empty", reason="the file is empty")


class Member(NamedTuple):
    """A file that is ready for its reader, perhaps in another process."""

    content: bytes | Extracted  # or why it cannot be read
    extension: str = ""
    kind: Format = formats.TEXT
    part: str | None = None  # its path in the outermost file: `mail/inbox.mbox/17`
    depth: int = 0  # how many files it is inside


class Unpacker:
    """For one outermost file of `size` bytes, or 0 for a pipe, and all the files inside it."""

    def __init__(self, size: int, ocr: str | None) -> None:
        self._size, self._ocr = size, ocr
        self._allowance = Allowance(size)

    def members(self, file: IO[bytes], name: str, depth: int = 0) -> Iterator[Member]:
        """At least one. Bad files never raise. `depth` is above 0 for an attachment."""
        member = Member(b"", extension_of(name), depth=depth)
        stream = Stream(file, None if self._size else self._allowance.grow, outermost=True)
        try:
            yield from self._members(stream, name, 0 if depth else self._size, member)
        except BombError as error:
            kind = formats.KNOWN.get(member.extension, formats.ZIP)
            yield member._replace(content=failed(str(error)), kind=kind)

    def _members(self, stream: Stream, name: str, size: int, member: Member) -> Iterator[Member]:
        """`size` is 0 if it is not known."""
        found = False
        try:
            head = stream.peek()
            member = member._replace(kind=format_of(head, member.extension))
            if problem := reason_to_leave(head, member, self._ocr):
                yield member._replace(content=problem)
            elif member.kind.read:
                yield member._replace(content=_read_whole(stream, size, member))
            else:
                for inner in self._unpack(stream, name, size, member):
                    found = True
                    yield inner
                if not found:
                    yield member._replace(content=EMPTY_FILE)
        except BombError:
            raise
        except Exception as error:
            yield member._replace(content=_damage(error, member, found))

    def _unpack(self, stream: Stream, name: str, size: int, outer: Member) -> Iterator[Member]:
        if outer.depth >= limits.MAX_NESTING:
            raise too_deep()
        if outer.kind is formats.MAILBOX:
            return self._messages(stream, outer)
        if outer.kind is formats.ZIP:
            return self._zip_members(stream, size, outer)
        if outer.kind is formats.TAR:
            return self._tar_members(stream, outer)
        return self._uncompressed(stream, name, outer)

    def _inner(self, file: IO[bytes], size: int, name: str, outer: Member) -> Iterator[Member]:
        self._allowance.spend(MEMBER_COST)
        return self._members(Stream(file, self._allowance.spend), name, size, _inside(outer, name))

    def _uncompressed(self, stream: Stream, name: str, outer: Member) -> Iterator[Member]:
        unpacked = 0

        def spend(size: int) -> None:
            """By the part that has been read, too, so that a large bomb is refused as quickly."""
            nonlocal unpacked
            self._allowance.spend(size)
            if is_bomb(stream.tell(), unpacked := unpacked + size):
                raise bomb()

        file = import_module(formats.COMPRESSED[outer.kind]).open(stream)
        if formats.KNOWN.get(outer.extension) is outer.kind:
            name = name.rpartition(".")[0]
        inner = outer._replace(extension=extension_of(name), depth=outer.depth + 1)
        return self._members(Stream(file, spend), name, 0, inner)

    def _zip_members(self, stream: Stream, size: int, outer: Member) -> Iterator[Member]:
        import zipfile

        # Its index is at its end, so one that is not a file on disk is held in memory.
        file = stream.rewound() or BytesIO(_read_whole(stream, size, outer))
        with zipfile.ZipFile(file) as archive:
            for item in archive.infolist():
                name = _zip_name(item)
                if name.endswith("/") or re.search(APPLE_METADATA, name):
                    continue
                inner = _inside(outer, name)
                try:
                    if item.flag_bits & 1:
                        raise CorpusError(LOCKED)
                    if is_bomb(item.compress_size, item.file_size):
                        raise CorpusError(str(bomb()))
                    content: Any = archive.open(item)
                except Exception as error:
                    self._allowance.spend(MEMBER_COST)
                    yield inner._replace(content=_damage(error, inner))
                    continue
                if item.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    content = Sips(content)
                yield from self._inner(content, item.file_size, name, outer)

    def _tar_members(self, stream: Any, outer: Member) -> Iterator[Member]:
        import tarfile

        archive: Any = tarfile.TarFile(fileobj=stream, encoding="utf-8")
        while item := archive.next():
            archive.members.clear()  # or it would keep every header
            name = item.name.removeprefix("./")
            if item.isdir() or re.search(APPLE_METADATA, name):
                continue
            if item.isfile():
                yield from self._inner(archive.extractfile(item), item.size, name, outer)
            else:
                yield _inside(outer, name)._replace(content=skipped("it is a link or a device"))
        # tarfile takes a bad or missing header for the end, and gzip checks its sum only there.
        rest = iter(partial(stream.read, MB), b"")
        if stream.last != bytes(tarfile.BLOCKSIZE) or any(block.strip(b"\0") for block in rest):
            raise EOFError("it does not end as an archive does")

    def _messages(self, stream: Stream, outer: Member) -> Iterator[Member]:
        """Python's `mailbox` would need a file on disk, and read all of it before any message."""
        for number, data in enumerate(_split_mailbox(stream), 1):
            self._allowance.spend(MEMBER_COST)
            content = data or failed(str(limits.too_large("the message", limits.MAX_MEMBER)))
            member = _inside(outer, str(number))
            yield Member(content, "mbox", formats.MAIL, member.part, member.depth)


def too_deep() -> CorpusError:
    return CorpusError(f"it is nested over the limit of {limits.MAX_NESTING} files deep; unpack it")


def reason_to_leave(head: bytes, member: Member, ocr: str | None) -> Extracted | None:
    """What needs no reading: an empty file, or no document."""
    if member.extension in formats.SKIPPED and member.kind is not formats.MAIL:
        return skipped(f"it is {formats.SKIPPED[member.extension]}")
    if member.kind is formats.PICTURE and not ocr:
        return skipped(f"it is an image; {ADD_OCR}")
    return None if head else EMPTY_FILE


def refusal(error: CorpusError, extension: str) -> Extracted:
    """Binary data is an error only in a file whose name promises a document."""
    is_other = type(error) is NotTextError and extension not in formats.KNOWN
    return skipped(str(error)) if is_other else failed(str(error))


def _damage(error: Exception, member: Member, begun: bool = False) -> Extracted:
    if isinstance(error, CorpusError):
        return refusal(error, member.extension)
    if isinstance(error, MemoryError):
        return failed("there is too little memory to read it")
    if isinstance(error, OSError) and error.strerror:
        return failed(f"cannot read it: {error.strerror}")
    if isinstance(error, NotImplementedError):
        return failed(f"it is packed in a way that textcat cannot read: {error}; unpack it first")
    rest = ", and the rest of it was not read" if begun else ""
    return failed(f"it is cut short or damaged{rest}: {str(error)[:200]}")


def _inside(outer: Member, name: str) -> Member:
    # In an id, the last `#` ends the path of the outermost file.
    part = (
        name.encode(errors="surrogateescape").decode(errors="backslashreplace").replace("#", "%23")
    )
    part = part if outer.part is None else f"{outer.part}/{part}"
    return Member(b"", extension_of(name), part=part, depth=outer.depth + 1)


def _zip_name(item: Any) -> str:
    """macOS and Linux write names in UTF-8 without saying so."""
    name = item.filename
    if not item.flag_bits & 0x800 and not name.isascii():
        try:
            name = name.encode("cp437").decode()
        except UnicodeError:
            name = item.filename
    return name.replace("\\", "/")


def _read_whole(stream: Stream, size: int, member: Member) -> bytes:
    """Refuses a file past its format's limit: unread if its size is known."""
    limit = limits.MAX_FILE if member.depth == 0 and member.kind.read else limits.MAX_MEMBER
    limit = limit if member.kind.isolated else limits.MAX_TEXT
    head = stream.peek()
    if size <= limit and len(data := stream.read_up_to(limit + 1)) <= limit:
        return data
    if member.kind is formats.TEXT and b"\0" in head:
        decode_text(head)  # a big binary file is no document, rather than too long a one
    raise limits.too_large("the file", limit)


def _split_mailbox(stream: Stream) -> Iterator[bytes | None]:
    """Each message, or None for one that is too large."""
    separator = re.compile(b"\n" + formats.MBOX_SEPARATOR)
    overlap = 1024  # more than a separator and the name of the header below it
    buffer, searched, too_large = bytearray(), 0, False
    head = stream.peek()
    if b"\0" in head[:64]:
        raise CorpusError("it is not an mbox, or is in UTF-16; export the mailbox again")
    while block := stream.read(MB):
        buffer += block if b"\n" in head else block.replace(b"\r", b"\n")  # from an old Mac
        start = 0
        for end in [found.start() + 1 for found in separator.finditer(buffer, searched)]:
            if too_large or buffer[start : start + overlap][: end - start].strip():
                yield None if too_large else bytes(buffer[start:end])
            start, too_large = end, False
        del buffer[:start]
        if len(buffer) > limits.MAX_MEMBER:
            del buffer[:-overlap]
            too_large = True
        searched = max(0, len(buffer) - overlap)
    if too_large or buffer.strip():
        yield None if too_large else bytes(buffer)

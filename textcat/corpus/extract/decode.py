"""Bytes to text. chardet names the encoding."""

from collections.abc import Iterable
from functools import lru_cache, partial
from typing import IO

import chardet

from textcat.errors import CorpusError

BLOCK = 4096


class NotTextError(CorpusError):
    """The bytes are not text in any encoding. The message does not name the file."""


def decode_text(data: bytes, among: tuple[str, ...] | None = None) -> str:
    """The text, without its byte order mark. `among` narrows the choice. Raises NotTextError."""
    blocks = (data[start : start + BLOCK] for start in range(0, len(data), BLOCK))
    return data.decode(_detect(_telling_blocks(blocks), among), errors="replace")


def encoding_of(file: IO[bytes]) -> str:
    """The codec for a binary stream, which may be read to its end. Raises NotTextError."""
    return _detect(_telling_blocks(iter(partial(file.read, BLOCK), b"")))


@lru_cache(maxsize=2)  # every ASCII file gives the same, empty sample
def _detect(sample: bytes, among: tuple[str, ...] | None = None) -> str:
    found = chardet.detect(
        sample,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        include_encodings=among,
    )
    if found["encoding"] is None:
        raise NotTextError("it holds binary data, not text")
    return found["encoding"]


def _telling_blocks(blocks: Iterable[bytes]) -> bytes:
    """chardet looks at 200 KB, so spend them where encodings differ: outside plain ASCII."""
    sample = b""
    for block in blocks:
        if not block.isascii() or b"\0" in block or b"\x1b" in block:
            sample += block
            if len(sample) > chardet.DEFAULT_MAX_BYTES:
                break
    return sample

"""Bytes to text. chardet names the encoding."""

from codecs import BOM_UTF8

from textcat.errors import CorpusError

SHORT = 2000  # bytes
ISO_2022 = b"\x1b$"
COLOUR = b"\x1b["  # starts a terminal's codes, which chardet counts as binary data


class NotTextError(CorpusError):
    """The bytes are not text in any encoding. The message does not name the file."""


class StrayByteError(NotTextError):
    """UTF-8 but for a few bytes. The message names their line, but not the file."""


def decode_text(data: bytes) -> str:
    """The text, without its byte order mark. Raises NotTextError."""
    return data.decode(encoding_of(data), errors="replace")


def encoding_of(data: bytes) -> str:
    """The name of a codec. Raises NotTextError."""
    coded, stray = b"\x1b" in data, None if data.isascii() else _first_stray_byte(data)
    # UTF-8 leaves nothing to choose, and chardet would take ten times as long as all the labelling.
    if stray is None and b"\0" not in data and not (coded and ISO_2022 in data):
        return "utf-8-sig" if data.startswith(BOM_UTF8) else "utf-8"
    import chardet

    shown = data.replace(COLOUR, b"  ") if coded else data
    # Lines in plain ASCII say nothing, and many would drown the few others. UTF-16 has zeros.
    if stray is not None and len(data) > SHORT and b"\0" not in data:
        shown = b"".join(line for line in shown.splitlines(True) if not line.isascii())
    encoding = chardet.detect(shown, max_bytes=len(data), prefer_superset=True)["encoding"]
    if encoding is None:
        raise NotTextError("it holds binary data, not text")
    if stray is not None and not encoding.lower().startswith("utf") and _is_mostly_utf8(data):
        line = data.count(b"\n", 0, stray) + 1
        raise StrayByteError(f"line {line} is not UTF-8 like the rest; retype it")
    return encoding


def _first_stray_byte(data: bytes) -> int | None:
    try:
        data.decode()
    except UnicodeDecodeError as error:
        return error.start
    return None


def _is_mostly_utf8(data: bytes) -> bool:
    """One stray byte makes chardet name a code page, which would garble all the rest."""
    text = data.decode(errors="ignore")
    return len(data) - len(text.encode()) <= len(text) - len(text.encode("ascii", "ignore"))

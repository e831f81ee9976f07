"""Bytes to text. chardet names the encoding."""

from textcat.errors import CorpusError

PLAIN, LONG = bytes(range(32, 127)) + b"\t\r\n", 100_000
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
    coded = b"\x1b" in data
    # Plain ASCII leaves nothing to choose, and chardet would take longer than all the reading.
    if data.isascii() and b"\0" not in data and not (coded and ISO_2022 in data):
        return "utf-8"
    import chardet

    shown = data.replace(COLOUR, b"  ") if coded else data
    # chardet weighs only so much, and a long opening in plain ASCII would use it up.
    shown = (
        shown[shown.rfind(b"\n", 0, len(shown) - len(shown.lstrip(PLAIN))) + 1 :]
        if len(shown) > LONG
        else shown
    )
    encoding = chardet.detect(shown, max_bytes=len(data), prefer_superset=True)["encoding"]
    if encoding is None:
        raise NotTextError("it holds binary data, not text")
    if not encoding.lower().startswith("utf"):
        _refuse_damaged_utf8(data)
    return encoding


def _refuse_damaged_utf8(data: bytes) -> None:
    """One stray byte makes chardet name a code page, which would garble all the rest."""
    try:
        data.decode()
    except UnicodeDecodeError as error:
        text = data.decode(errors="ignore")
        if len(data) - len(text.encode()) <= len(text) - len(text.encode("ascii", "ignore")):
            line = data.count(b"\n", 0, error.start) + 1
            raise StrayByteError(f"line {line} is not UTF-8 like the rest; retype it") from None

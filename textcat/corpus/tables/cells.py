"""What one cell holds."""

import re
from typing import Any

YES = "1 true yes y x ✓ ✔ ja oui sí si sim wahr vrai verdadero vero waar"
NO = "0 false no n nein non não nee falsch faux falso onwaar"
FLAGS = dict.fromkeys(YES.split(), True) | dict.fromkeys(NO.split(), False)
DECIMAL_FLAG = re.compile(r"([01])(?:[.,]0*)?(?:e[+-]?0+)?")
UNDECODED = re.compile("[\ud800-\udfff]")
NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?")


def as_text(value: Any) -> str:
    """Without surrounding space. A list is lines of text; a spreadsheet's 7.0 is "7"."""
    if type(value) is str:
        return value.strip()
    if value is None or value != value:  # NaN
        return ""
    if isinstance(value, list):
        return "\n".join(str(item) for item in value if item is not None)
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape").strip()
    return str(plain_number(value))


def plain_number(value: Any) -> Any:
    return int(value) if type(value) is float and value.is_integer() else value


def as_flag(text: str) -> bool | None:
    """None if the text is neither a yes nor a no."""
    word = text.lower()
    if word not in FLAGS and (decimal := DECIMAL_FLAG.fullmatch(word)):
        word = decimal[1]
    return FLAGS.get(word)


def decoded(text: str) -> str:
    """The text, unless it has bytes that the file's encoding could not explain."""
    if not text.isascii() and UNDECODED.search(text):
        raise ValueError("its encoding is not that of the rest; save the file as UTF-8")
    return text

"""What kind of character each code point is, as far as finding words goes."""

import re
import unicodedata

import numpy as np

# Kinds from LETTER up are parts of tokens.
UNSEEN, GAP, OPENER, APOSTROPHE, SUFFIX, DOT, LETTER, MARK, DIGIT, SYMBOL, UNSPACED = range(11)

UNSPACED_SCRIPTS = (
    "CJK",
    "IDEOGRAPHIC",
    "HIRAGANA",
    "KATAKANA",
    "BOPOMOFO",
    "YI ",
    "THAI",
    "LAO",
    "KHMER",
    "MYANMAR",
    "TIBETAN",
)
PUNCTUATION = {"'": APOSTROPHE, "+": SUFFIX, "#": SUFFIX, ".": DOT, "!": SYMBOL, "?": SYMBOL}
# After one of these, a dot belongs to the word that follows it.
PUNCTUATION |= dict.fromkeys(' \t\r\n([{/,;:"`*', OPENER)
# Soft hyphens, joiners, direction marks, variation selectors and skin tones change no word.
INVISIBLE = re.compile("[\xad\u0640\u200c-\u200f\u2060\ufe00-\ufe0f\ufeff\U0001f3fb-\U0001f3ff]")


def fold(text: str) -> str:
    """Lower case, and one spelling for whatever Unicode can write in several."""
    if text.isascii():
        return text.lower()
    text = unicodedata.normalize("NFKC", INVISIBLE.sub("", text)).casefold()
    # Folding a Turkish capital İ leaves a second dot behind.
    return unicodedata.normalize("NFC", text).replace("’", "'").replace("i\u0307", "i")


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def kinds_for(codes: np.ndarray) -> np.ndarray:
    """A table from code point to kind, with an entry for each of these."""
    if codes.max(initial=0) > 127:
        rare = codes[codes > 127]
        for code in set(rare[_kinds.take(rare) == UNSEEN].tolist()):
            _kinds[code] = _kind(chr(code))
    return _kinds


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if INVISIBLE.match(character):
        return MARK  # met only in text that is kept as written
    if category[0] == "L":
        return UNSPACED if unicodedata.name(character, "").startswith(UNSPACED_SCRIPTS) else LETTER
    # Emoji newer than this Python's Unicode tables have no category yet.
    if category in ("So", "Sc") or "\U0001f000" <= character <= "\U0001faff":
        return GAP if character == "\ufffd" else SYMBOL
    return {"M": MARK, "N": DIGIT}.get(category[0]) or PUNCTUATION.get(character, GAP)


# Beyond ASCII, filled in as characters are met: all of Unicode would take longer than a cold start.
_kinds = np.zeros(0x110000, np.uint8)
_kinds[:128] = [_kind(chr(code)) for code in range(128)]

"""A text to the windows of token ids that an encoder reads."""

import re
import unicodedata
from itertools import pairwise
from pathlib import Path

from textcat.errors import TextcatError

# Generous: English has under five. It bounds how much of a long text is tokenized.
CHARACTERS_PER_TOKEN = 8
REST_OF_WORD = re.compile(r"(\S{0,40}\s+)?")
SAMPLE = "a sample of 12 or 3,000 words: the quick brown fox jumps over the lazy dog! "


class Splitter:
    def __init__(self, path: Path, prefix: str, lowercase: bool, max_length: int) -> None:
        from tokenizers import Tokenizer, set_max_threads

        set_max_threads(1)  # or a long text would take every core, whatever `jobs` says
        self._prefix, self._lowercase = prefix, lowercase
        try:
            self._tokenizer = Tokenizer.from_file(path).compile()
            self._opening, self._closing = self._special_tokens()
        except (ValueError, OSError) as error:
            raise TextcatError(f"{path} is not a usable tokenizer ({error}); restore it") from error
        self._prefix_length = len(self._ids(prefix.rstrip()))
        self.prefix_end = len(self._opening) + self._prefix_length if prefix else 0
        self.overhead = len(self._opening) + self._prefix_length + len(self._closing)
        self._room = max_length - self.overhead
        if self._room < 1:
            raise TextcatError(
                f"the encoder in {path.parent} has no room for text in its {max_length} tokens; "
                "correct max_seq_length in its sentence_bert_config.json"
            )

    def windows(self, text: str, most: int) -> list[list[int]]:
        """All of the text in windows of even length or, past `most` of them, a spread sample."""
        text = unicodedata.normalize("NFC", text.strip())
        span = self._room * CHARACTERS_PER_TOKEN
        if len(text) > most * span:
            excerpts = [self._tokens(excerpt) for excerpt in _excerpts(text, most, span)]
            return [self._framed(lead, ids[: self._room]) for lead, ids in excerpts if ids]
        lead, ids = self._tokens(text) if text else ([], [])
        count = -(-len(ids) // self._room)
        if count > most:
            starts = [(len(ids) - self._room) * i // max(most - 1, 1) for i in range(most)]
            return [self._framed(lead, ids[start : start + self._room]) for start in starts]
        return [
            self._framed(lead, ids[len(ids) * i // count : len(ids) * (i + 1) // count])
            for i in range(count)
        ]

    def samples(self) -> list[list[int]]:
        """Windows to try a graph on: several short ones of one length, then a full one."""
        lead, ids = self._tokens(SAMPLE)
        size = min(4, self._room)
        short = [ids[start : start + size] for start in range(0, len(ids) - size + 1, 4)]
        return [self._framed(lead, body) for body in (*short, (ids * self._room)[: self._room])]

    def _tokens(self, text: str) -> tuple[list[int], list[int]]:
        """The prefix's ids and the text's. They are tokenized as one, as the encoder learned."""
        ids = self._ids(self._prefix + text)
        return ids[: self._prefix_length], ids[self._prefix_length :]

    def _framed(self, lead: list[int], ids: list[int]) -> list[int]:
        return self._opening + lead + ids + self._closing

    def _ids(self, text: str, special: bool = False) -> list[int]:
        text = text.encode(errors="ignore").decode()  # lone surrogates
        return self._tokenizer.encode(
            text.lower() if self._lowercase else text,
            add_special_tokens=special,
            padding=None,
            truncation=None,
        ).ids

    def _special_tokens(self) -> tuple[list[int], list[int]]:
        """What the tokenizer puts before a text, and after it."""
        bare, framed = self._ids(SAMPLE), self._ids(SAMPLE, special=True)
        for start in range(len(framed)):
            if bare and framed[start : start + len(bare)] == bare:
                return framed[:start], framed[start + len(bare) :]
        raise ValueError("it gives no tokens for plain text")


def _excerpts(text: str, count: int, span: int) -> list[str]:
    """The opening of each of `count` equal parts of the text, from the start of a word."""
    rests = (REST_OF_WORD.match(text, len(text) * i // count) for i in range(1, count))
    cuts = [0, *(rest.end() for rest in rests if rest), len(text)]
    excerpts = (text[start : min(start + span, end)].rstrip() for start, end in pairwise(cuts))
    return [excerpt for excerpt in excerpts if excerpt]

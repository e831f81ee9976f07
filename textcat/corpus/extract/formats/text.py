"""Plain text and Markdown."""

from textcat.corpus.extract.decode import decode_text
from textcat.corpus.extract.extracted import Extracted


def read(data: bytes) -> list[Extracted]:
    return [Extracted(decode_text(data))]

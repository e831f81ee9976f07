"""Rich Text Format."""

from striprtf.striprtf import rtf_to_text

from textcat.corpus.extract.extracted import Extracted


def read(data: bytes) -> list[Extracted]:
    text = rtf_to_text(data.decode("latin-1"), errors="replace")
    # RTF spells a character beyond the first 65,536 as two halves.
    return [Extracted(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))]

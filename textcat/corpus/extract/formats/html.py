"""Web pages: the title and what a reader sees."""

import re
from itertools import accumulate

from selectolax.lexbor import LexborHTMLParser

from textcat.corpus.extract.decode import decode_text
from textcat.corpus.extract.extracted import Extracted
from textcat.corpus.extract.limits import MAX_HTML_DEPTH
from textcat.errors import CorpusError

UNSEEN = ["script", "style", "template", "noscript", "iframe"]
# These may start or end inside a word; any other tag parts words.
INLINE = ["a", "abbr", "b", "em", "font", "i", "mark", "small", "span", "strong", "sub", "u", "wbr"]
NESTING_TAG = re.compile(
    r"<(/?)(?:div|span|section|article|blockquote|[uod]l|table)\b", re.IGNORECASE
)


def read(data: bytes) -> list[Extracted]:
    return [Extracted(visible_text(decode_text(data)))]


def visible_text(markup: str) -> str:
    # Parsing takes time in proportion to the square of the depth.
    steps = (-1 if closing else 1 for closing in NESTING_TAG.findall(markup))
    if max(accumulate(steps), default=0) > MAX_HTML_DEPTH:
        raise CorpusError(f"its tags are nested over the limit of {MAX_HTML_DEPTH:,} deep")
    page = LexborHTMLParser(markup)
    page.strip_tags(UNSEEN)
    page.unwrap_tags(INLINE, delete_empty=True)
    page.merge_text_nodes()
    return page.root.text(separator="\n").strip() if page.root else ""

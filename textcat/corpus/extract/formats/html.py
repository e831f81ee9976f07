"""Web pages: the title and what a reader sees."""

from selectolax.lexbor import LexborHTMLParser

from textcat.corpus.extract.decode import decode_text
from textcat.corpus.extract.extracted import Extracted

UNSEEN = ["script", "style", "template", "noscript", "iframe"]
# These may start or end inside a word; any other tag parts words.
INLINE = ["a", "abbr", "b", "em", "font", "i", "mark", "small", "span", "strong", "sub", "u", "wbr"]


def read(data: bytes) -> list[Extracted]:
    return [Extracted(visible_text(decode_text(data)))]


def visible_text(markup: str) -> str:
    page = LexborHTMLParser(markup)
    page.strip_tags(UNSEEN)
    page.unwrap_tags(INLINE, delete_empty=True)
    page.merge_text_nodes()
    return page.root.text(separator="\n").strip() if page.root else ""

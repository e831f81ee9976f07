"""Readers of the formats that are text: plain, JSON, Reuters SGML, XML and HTML."""

import codecs
import re
from contextlib import suppress
from itertools import accumulate

from textcat.corpus.extract import limits
from textcat.corpus.extract.decode import decode_text
from textcat.corpus.extract.extracted import Extracted, failed
from textcat.errors import CorpusError

# Patterns are left for `re` to compile when first used: this module is part of every cold start.
TERMINAL_COLOUR = r"\x1b\[[\d;]*[A-Za-z]"
JSON_STRING = r'"((?:[^"\\\n]++|\\.)*+)"?(\s*:)?'  # a colon marks a key
XML_ENCODING = rb"""\s*<\?xml[^>]{0,100}encoding\s*=\s*["']([\w.:-]+)"""
HTML_CHARSET = rb"""(?i)<meta\s[^<>]{0,200}charset\s*=\s*["']?\s*([\w.:-]+)"""
HTML_UNSEEN = ["script", "style", "template", "noscript", "iframe"]
# XHTML may close these in their opening tag; to an HTML parser the rest of the page is inside.
SELF_CLOSED = rf"(?i)<(?:{'|'.join(HTML_UNSEEN)}|title|textarea)\b[^<>]*/>"
# These may start or end inside a word; any other tag parts words.
INLINE = ["a", "abbr", "b", "em", "font", "i", "mark", "small", "span", "strong", "sub", "u", "wbr"]
NESTING_TAG = r"(?i)<(/?)(?:div|span|section|article|blockquote|[uod]l|table)\b"
BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def decode_declared(data: bytes, charset: str | None) -> str:
    """By the charset that a page or a mail declares, unless the bytes prove it wrong."""
    import webencodings

    if charset and not data.startswith(BYTE_ORDER_MARKS):
        with suppress(LookupError, ValueError):
            # The names mean what they do to a browser: windows-874 exists, and gb2312 is GBK.
            known = webencodings.lookup(charset)
            codec = known.codec_info.name if known and known.name != "replacement" else charset
            if codec == "cp1252":  # what programs declare by default, whatever they then write
                with suppress(UnicodeDecodeError):
                    return data.decode()
            if "ascii" not in charset.lower():
                return whole_characters(data.decode(codec))
    return decode_text(data)


def whole_characters(text: str) -> str:
    """Without the halves of surrogate pairs that UTF-7 and JSON can spell."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def read_text(data: bytes, ocr: str | None = None) -> list[Extracted]:
    """Plain text, Markdown, and tables with a delimiter."""
    return [Extracted(plain_text(data))]


def plain_text(data: bytes) -> str:
    text = decode_text(data)
    return re.sub(TERMINAL_COLOUR, "", text) if "\x1b" in text else text


def read_json(data: bytes, ocr: str | None = None) -> list[Extracted]:
    """JSON and JSON Lines: the strings that are values."""
    import json

    text = decode_text(data)
    values = "\\n".join(value for value, key in re.findall(JSON_STRING, text) if not key)
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            text = whole_characters(json.loads(f'"{values}"', strict=False))
    return [Extracted(text)]


def read_sgm(data: bytes, ocr: str | None = None) -> list[Extracted]:
    """Reuters SGML: a document for each story."""
    from textcat.corpus.reuters import parse_stories

    documents = []
    try:
        for story in parse_stories(data, "the file"):
            documents.append(Extracted(story.text, part=story.id))
    except CorpusError as error:
        documents.append(failed(str(error)))
    return documents


def read_xml(data: bytes, ocr: str | None = None) -> list[Extracted]:
    """The text of elements, and attributes of several words. Malformed XML is plain text."""
    from xml.parsers import expat

    def start(tag: str, attributes: dict[str, str]) -> None:
        pieces.append(" ")
        pieces.extend(f"{value} " for value in attributes.values() if " " in value)

    def refuse(*entity: object) -> None:
        raise expat.ExpatError  # entities can multiply a small file into a huge text

    markup, parser = _decode_markup(data), expat.ParserCreate()
    pieces: list[str] = []
    parser.buffer_text = True
    parser.CharacterDataHandler, parser.EntityDeclHandler = pieces.append, refuse
    parser.StartElementHandler, parser.EndElementHandler = start, lambda tag: pieces.append("\n")
    try:
        parser.Parse(markup.lstrip(), True)
    except expat.ExpatError:
        return [Extracted(markup)]
    return [Extracted("".join(pieces).strip() or markup)]


def read_html(data: bytes, ocr: str | None = None) -> list[Extracted]:
    """Web pages: the title and what a reader sees."""
    return [Extracted(visible_text(_decode_markup(data)))]


def _decode_markup(data: bytes) -> str:
    if data.isascii() and b"\x1b" not in data:  # the same in any charset but ISO 2022
        return decode_text(data)
    found = re.match(XML_ENCODING, data) or re.search(HTML_CHARSET, data)
    charset = found[1].decode().lower() if found else ""
    # A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    return decode_declared(data, None if charset.startswith(("utf-16", "unicode")) else charset)


def visible_text(markup: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    # Parsing takes time in proportion to the square of the depth.
    if markup.count("<") > limits.MAX_HTML_DEPTH:
        steps = (-1 if closing else 1 for closing in re.findall(NESTING_TAG, markup))
        if max(accumulate(steps), default=0) > limits.MAX_HTML_DEPTH:
            deep = f"{limits.MAX_HTML_DEPTH:,} deep"
            raise CorpusError(f"its tags are nested over the limit of {deep}")
    page = LexborHTMLParser(re.sub(SELF_CLOSED, "", markup) if "/>" in markup else markup)
    page.strip_tags(HTML_UNSEEN)
    page.unwrap_tags(INLINE, delete_empty=True)
    page.merge_text_nodes()
    return page.root.text(separator="\n").strip() if page.root else ""

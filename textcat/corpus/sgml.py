"""The SGML of Reuters-21578: bytes to stories."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from textcat.corpus.extract.decode import NotTextError, decode_text
from textcat.errors import CorpusError

# The collection is Latin-1, and an editor may save it again as Unicode.
ENCODINGS = ("cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
OPENING = re.compile(r"<REUTERS(?=[\s>])")
CLOSING = "</REUTERS>"
ATTRIBUTE = re.compile(r'\b(\w+)="([^"]*)"')
TOPIC = re.compile(r"<D>([^<]*)</D>")
CONTROLS = bytes([*range(9), 0x0B, *range(0x0E, 0x20), 0x7F])
# html.unescape raises on a reference with thousands of digits.
OVERLONG_REFERENCE = re.compile(r"&#\d{9,};?")


class Story(NamedTuple):
    id: str  # NEWID
    text: str  # title and body; no dateline, author or other metadata
    topics: tuple[str, ...]
    kind: str  # NORM, BRIEF or UNPROC
    side: str  # TRAIN or TEST in the ModApte split, else NOT-USED
    has_body: bool


def parse_stories(data: bytes, source: str) -> Iterator[Story]:
    """Raises CorpusError, naming `source`, on reaching a story that is cut short or damaged."""
    try:
        markup = decode_text(data, ENCODINGS)
    except NotTextError as error:
        raise CorpusError(f"{source}: {error}; is it a Reuters-21578 file?") from error
    if "\r" in markup:
        markup = markup.replace("\r\n", "\n").replace("\r", "\n")
    starts = [found.start() for found in OPENING.finditer(markup)]
    if not starts:
        raise CorpusError(f"{source} holds no <REUTERS> story; is it a Reuters-21578 file?")
    for number, (start, end) in enumerate(zip(starts, [*starts[1:], None], strict=True), 1):
        story, closed, after = markup[start:end].partition(CLOSING)
        try:
            if not closed or "<" in after:
                raise ValueError(f"a story has no {'<REUTERS>' if closed else CLOSING}")
            yield _parse_story(story, number)
        except ValueError as error:
            line = markup.count("\n", 0, start + (len(story) if closed else 0)) + 1
            raise CorpusError(
                f"{source}, line {line}: {error}, so the file is cut short or damaged; "
                "get a whole copy"
            ) from None


def _parse_story(story: str, number: int) -> Story:
    attributes = dict(ATTRIBUTE.findall(story.partition(">")[0]))
    text_attributes, content = _element(story, "TEXT")
    kind = dict(ATTRIBUTE.findall(text_attributes)).get("TYPE", "NORM")
    title, body = _element(content, "TITLE")[1], _element(content, "BODY")[1]
    topics = [_plain(topic) for topic in TOPIC.findall(_element(story, "TOPICS")[1])]
    indexed = attributes.get("TOPICS", "YES") == "YES"
    return Story(
        id=attributes.get("NEWID", str(number)),
        text=_plain(f"{title}\n{content if kind == 'UNPROC' else body}"),
        topics=tuple(dict.fromkeys(filter(None, topics))),
        kind=kind,
        side=attributes.get("LEWISSPLIT", "TRAIN") if indexed else "NOT-USED",
        has_body=bool(body),
    )


def _element(markup: str, tag: str) -> tuple[str, str]:
    """The attributes and the content of the first such element; both empty if there is none."""
    start = markup.find(f"<{tag}")
    if start < 0:
        return "", ""
    end = markup.find(f"</{tag}>", start)
    if end < 0:
        raise ValueError(f"the story that ends here has no </{tag}>")
    attributes, _, content = markup[start + len(tag) + 1 : end].partition(">")
    return attributes, content


def _plain(markup: str) -> str:
    markup = markup.removesuffix("&#3;")  # ends every body, so most then need no unescaping
    if "&" in markup:
        markup = html.unescape(OVERLONG_REFERENCE.sub("", markup))
    return markup.encode().translate(None, CONTROLS).decode().strip()  # quicker than on a str

"""Reuters-21578: its SGML, the ModApte split and the benchmark subsets."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from textcat.corpus.extract.decode import NotTextError, decode_text
from textcat.corpus.files import ARCHIVE_SUFFIXES, archive_members, read_bytes
from textcat.corpus.labels import RawLabels
from textcat.corpus.wording import counted, quoted
from textcat.errors import CorpusError
from textcat.installation import bundled

if TYPE_CHECKING:  # classifying one .sgm file needs only the parser
    from textcat.corpus.builder import CorpusBuilder
    from textcat.corpus.walk import Entry

OPENING = re.compile(r"<REUTERS(?=[\s>])")
CLOSING = "</REUTERS>"
ATTRIBUTE = re.compile(r'\b(\w+)="([^"]*)"')
TOPIC = re.compile(r"<D>([^<]*)</D>")
CONTROLS = bytes([*range(9), 0x0B, *range(0x0E, 0x20), 0x7F])
# html.unescape raises on a reference with thousands of digits.
OVERLONG_REFERENCE = re.compile(r"&#\d{9,};?")
SGML_SUFFIXES = (".sgm", ".sgm.gz")
NOTES = re.compile(r"README\..*|lewis\.dtd|(?:all|cat|feldman)-.*\.txt")  # beside the stories
MOD_APTE_SIDES = {"TRAIN": "training", "TEST": "test"}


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
        markup = decode_text(data)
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


def is_sgml(name: str) -> bool:
    base = name.rpartition("/")[2]
    return base.lower().endswith(SGML_SUFFIXES) and not base.startswith(".")


def is_archive(name: str) -> bool:
    return name.lower().endswith(ARCHIVE_SUFFIXES)


def choose(entries: Sequence[Entry]) -> list[Entry]:
    """The .sgm files on top, or in one subfolder. Several subfolders are categories instead."""
    sgml = [entry for entry in entries if not entry.problem and is_sgml(entry.name)]
    if len({entry.name.rpartition("/")[0] for entry in sgml}) == 1:
        return sgml
    return [entry for entry in sgml if "/" not in entry.name]


def read_files(files: dict[Path, list[Path]], builder: CorpusBuilder) -> None:
    """`files` holds the .sgm files or archives found at each path. A subset spans them all."""
    stories = list(_stories([file for found in files.values() for file in found], builder))
    subset = builder.options.subset
    if subset is None:
        kept, read_as = _mod_apte(stories, builder), "ModApte split"
    elif subset == "apte90":
        kept, read_as = _topics_on_both_sides(stories), "ModApte split, topics seen on both sides"
    else:
        size = int(subset.removeprefix("first"))
        kept, read_as = _largest_categories(stories, size), f"its {size} largest categories"
    if subset and not kept:
        raise CorpusError(f"no story is in --subset {subset}; it needs all of Reuters-21578")
    builder.details.update(story.kind for story in (kept if subset else stories))
    for story in kept:
        builder.add(story.id, story.text, RawLabels(story.topics), story.side == "TEST")
    for path in files:
        builder.describe(path, f"Reuters SGML, {read_as}")
    builder.topics.names.update({id: name for id, name, _ in _topics()})
    builder.topics.parents.update({id: [group] for id, _, group in _topics() if group})


def _topics() -> list[list[str]]:
    """The id, name and group of each."""
    lines = bundled("corpora/reuters-topics.csv").read_text("utf-8").splitlines()
    return [line.split(",") for line in lines[1:]]


def _stories(files: list[Path], builder: CorpusBuilder) -> Iterator[Story]:
    total = 0
    for file in files:
        if is_archive(file.name):
            members = archive_members(file, is_sgml)
            contents = [(f"{file}: {quoted(name)}", members[name]) for name in sorted(members)]
            if not contents:
                raise CorpusError(f"{file} holds no .sgm file; unpack it and name the folder")
        else:
            contents = [(str(file), read_bytes(file))]
        for name, data in contents:
            stories = list(parse_stories(data, name))
            total += len(stories)
            builder.progress("Reading", total, None)
            yield from stories


def _mod_apte(stories: list[Story], builder: CorpusBuilder) -> list[Story]:
    in_split = [story for story in stories if story.side in MOD_APTE_SIDES]
    labelled = [story for story in in_split if story.topics]
    for side, name in MOD_APTE_SIDES.items():
        builder.details[f"ModApte {name}"] += sum(story.side == side for story in in_split)
    kept = in_split if builder.options.blank_labels == "none" else labelled
    builder.documents_read += len(stories) - len(kept)
    if kept is labelled:
        for story in in_split:
            if not story.topics:
                builder.add_unlabelled(story.text, usable=story.side == "TRAIN")
    if outside := len(stories) - len(in_split):
        builder.notes.append(f"{counted(outside, 'story')} left out as outside the ModApte split")
    if bare := len(in_split) - len(kept):
        builder.notes.append(f"{counted(bare, 'story')} of the split left out for having no topic")
    return kept


def _topics_on_both_sides(stories: list[Story]) -> list[Story]:
    train, test = (
        {t for s in stories if s.side == side for t in s.topics} for side in MOD_APTE_SIDES
    )
    return _with_only([story for story in stories if story.side in MOD_APTE_SIDES], train & test)


def _largest_categories(stories: list[Story], size: int) -> list[Story]:
    """Topics become top-level categories. These sets are cross-validated, so have no split.

    The BP-MLL paper does not list its nine. Lewis's groups, with earn and acq apart, are a reading.
    """
    parent = {id: id if group in ("", "corporate") else group for id, _, group in _topics()}
    mapped = [
        story._replace(
            topics=tuple(dict.fromkeys(parent[t] for t in story.topics if t in parent)),
            side="TRAIN",
        )
        for story in stories
        if story.has_body
    ]
    sizes = Counter(category for story in mapped for category in story.topics)
    return _with_only(mapped, {category for category, _ in sizes.most_common(size)})


def _with_only(stories: list[Story], topics: set[str]) -> list[Story]:
    return [
        story._replace(topics=kept)
        for story in stories
        if (kept := tuple(topic for topic in story.topics if topic in topics))
    ]

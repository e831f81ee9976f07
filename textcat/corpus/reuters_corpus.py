"""Reuters-21578 as a corpus: its files, the ModApte split and the benchmark subsets."""

import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from textcat.corpus.compressed import ARCHIVE_SUFFIXES, archive_members, read_bytes
from textcat.corpus.labels import Written
from textcat.corpus.reading import Reading, counted
from textcat.corpus.reuters import Story, parse_stories
from textcat.errors import CorpusError
from textcat.installation import bundled

SGML_SUFFIXES = (".sgm", ".sgm.gz")
SIDES = {"TRAIN": "training", "TEST": "test"}


def is_sgml(name: str) -> bool:
    base = name.rpartition("/")[2]
    return base.lower().endswith(SGML_SUFFIXES) and not base.startswith(".")


def is_archive(name: str) -> bool:
    return name.lower().endswith(ARCHIVE_SUFFIXES)


def read_reuters(files: dict[Path, list[Path]], reading: Reading) -> None:
    """`files` holds the .sgm files or archives found at each path. A subset spans them all."""
    stories = list(_stories([file for found in files.values() for file in found], reading))
    subset = reading.options.subset
    if subset is None:
        kept, read_as = _mod_apte(stories, reading), "ModApte split"
    elif subset == "apte90":
        kept, read_as = _topics_on_both_sides(stories), "ModApte split, topics seen on both sides"
    else:
        size = int(subset.removeprefix("first"))
        kept, read_as = _largest_categories(stories, size), f"its {size} largest categories"
    if subset and not kept:
        raise CorpusError(f"no story is in --subset {subset}; it needs all of Reuters-21578")
    reading.details.update(story.kind for story in (kept if subset else stories))
    for story in kept:
        reading.add(story.id, story.text, Written(story.topics), story.side == "TEST")
    for path in files:
        reading.describe(path, f"Reuters SGML, {read_as}")


def _stories(files: list[Path], reading: Reading) -> Iterator[Story]:
    total = 0
    for file in files:
        if is_archive(file.name):
            contents = sorted(archive_members(file, is_sgml))
            if not contents:
                raise CorpusError(f"{file} holds no .sgm file; unpack it and name the folder")
        else:
            contents = [(str(file), read_bytes(file))]
        for name, data in contents:
            stories = list(parse_stories(data, name))
            total += len(stories)
            reading.progress("Reading", total, None)
            yield from stories


def _mod_apte(stories: list[Story], reading: Reading) -> list[Story]:
    in_split = [story for story in stories if story.side in SIDES]
    labelled = [story for story in in_split if story.topics]
    for side, name in SIDES.items():
        reading.details[f"ModApte {name}"] += sum(story.side == side for story in in_split)
        reading.details[f"labelled {name}"] += sum(story.side == side for story in labelled)
    kept = in_split if reading.options.blank_labels == "none" else labelled
    reading.documents_read += len(stories) - len(kept)
    if outside := len(stories) - len(in_split):
        reading.notes.append(f"{counted(outside, 'story')} left out as outside the ModApte split")
    if bare := len(in_split) - len(kept):
        reading.notes.append(f"{counted(bare, 'story')} of the split left out for having no topic")
    return kept


def _topics_on_both_sides(stories: list[Story]) -> list[Story]:
    train, test = ({t for s in stories if s.side == side for t in s.topics} for side in SIDES)
    return _with_only([story for story in stories if story.side in SIDES], train & test)


def _largest_categories(stories: list[Story], size: int) -> list[Story]:
    """Topics become top-level categories. These sets are cross-validated, so have no split."""
    hierarchy = tomllib.loads(bundled("corpora/reuters-hierarchy.toml").read_text("utf-8"))
    parent = {topic: category for category, topics in hierarchy.items() for topic in topics}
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

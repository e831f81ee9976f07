"""Reading a set of topics from a list of names, a table, Annif's vocabulary TSV, or SKOS."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

import orjson

from textcat.corpus import skos
from textcat.corpus.files import TextFile
from textcat.corpus.labels import label_key, tidy
from textcat.corpus.options import ReadOptions
from textcat.corpus.skos import TopicEntry
from textcat.corpus.suffixes import TABLE_FORMATS, suffix_of
from textcat.corpus.tables.formats import open_raw_table
from textcat.corpus.tables.records import NUMBER, as_flag, as_text, decoded
from textcat.corpus.topics import TopicSet
from textcat.corpus.wording import quoted
from textcat.errors import CorpusError

HEADINGS = {
    "id": "id|uri|code|key|(?:topic|label|category)id",
    "label": "label|topic|tag|category|categories|class|subject",  # the id, unless there is one
    "name": "name|title|preflabel|(?:topic|label|category)name",
    "synonyms": "synonym|altlabel|alias|aliases|keyword",
    "description": "description|definition|meaning|scopenote",
    "parent": "parent|broader|parentid",
    "replaced_by": "replacedby|isreplacedby",
    "retired": "deprecated|retired",
}
HEADING = re.compile(
    "(?:{})s?".format("|".join(f"(?P<{role}>{words})" for role, words in HEADINGS.items()))
)
LANGUAGE = re.compile(r"(.+)[_@ ]([a-z]{2}(?:-\w+)?)")  # as in Annif's `label_en`
RETIRED = ("-", "none", "retired")  # under replaced_by
BULLET, DESCRIBED = re.compile(r"^[-*•]\s+"), re.compile(r"(.+?)(?::\s|：|\s[-–—]\s)(.+)")
FENCE = "```"  # around text that was copied from Markdown
TITLE_ROWS = 5


def read_topics(
    given: Any, labels: Iterable[str] = (), texts: Sequence[str] = (), language: str | None = None
) -> TopicSet:
    """From a file, a list of names, or a dict of descriptions.

    `labels` show which column has the ids where no header does, and `texts` which language to show.
    """
    keys = {label_key(label): label for label in labels}
    if isinstance(given, Mapping):
        entries = [
            TopicEntry(str(id), "topics", descriptions=[("", text)]) for id, text in given.items()
        ]
    elif isinstance(given, list | tuple | set):
        entries = [TopicEntry(str(id), "topics") for id in given]
    elif not Path(given).is_file():
        raise CorpusError(f"{given} is not a file; --topics takes a list of names, a table or SKOS")
    else:
        entries = [one for one in _entries(Path(given), keys) if not one.id.startswith(FENCE)]
    source = given if isinstance(given, str | Path) else "topics"
    if not entries:
        raise CorpusError(f"{source} has no topics; give it a line for each")
    topics = _topic_set(entries, keys, _language(entries, texts, language, source))
    topics.check(source)
    return topics


def _entries(path: Path, labels: dict[str, str]) -> list[TopicEntry]:
    format = TABLE_FORMATS.get(suffix_of(path))
    if skos.is_rdf(path):
        return skos.read_concepts(path)
    if suffix_of(path) == ".json" and (entries := _plain_json(path)):
        return entries
    if format is None or format == "CSV":
        lines = [
            (n, _decoded(line, f"{path}, line {n}")) for n, line in TextFile(path).filled_lines()
        ]
        if not lines or _is_list([line for _, line in lines], labels, format is None):
            return _listed([(f"{path}, line {number}", line) for number, line in lines], labels)
    raw = open_raw_table(path, ReadOptions(header=0))
    rows = [(raw.where(place), cells) for place, cells in raw.parsed()]
    columns = raw.all_columns()
    grid = [(at, [_cell(cells.get(name), at) for name in columns]) for at, cells in rows]
    return _tabled(grid if raw.is_grid else [(str(path), list(columns)), *grid], labels)


def _plain_json(path: Path) -> list[TopicEntry]:
    """A list of names, or an object of descriptions. Records are a table like any other."""
    try:
        found = orjson.loads("".join(TextFile(path).lines("\n")))
    except ValueError as error:
        raise CorpusError(f"{path} is not JSON ({error}); mend it") from error
    if isinstance(found, list) and all(isinstance(name, str) for name in found):
        found = dict.fromkeys(found, "")
    if not isinstance(found, dict) or any(isinstance(it, list | dict) for it in found.values()):
        return []
    return [TopicEntry(id, str(path), descriptions=[("", as_text(it))]) for id, it in found.items()]


def _is_list(lines: list[str], labels: dict[str, str], is_plain_text: bool) -> bool:
    """A name may hold a comma, so in a text file that parts cells only by a header or labels."""
    if any("\t" in line for line in lines):
        return False
    cells = [[cell.strip('" ') for cell in re.split("[,;|]", line)] for line in lines]
    if not is_plain_text:
        return max(map(len, cells)) == 1 and not any(line.startswith('"') for line in lines)
    if len(cells[0]) > 1 and all(_role(cell)[0] for cell in cells[0]):
        return False
    whole = sum(label_key(line) in labels for line in lines)
    return (
        sum(len(row) > 1 and label_key(row[0]) in labels for row in cells) * 2 <= len(lines) + whole
    )


def _listed(lines: list[tuple[str, str]], labels: dict[str, str]) -> list[TopicEntry]:
    entries: list[TopicEntry] = []
    for at, line in lines:
        name, description = BULLET.sub("", line), ""
        is_header = not entries and _role(name.rstrip(":"))[0] in ("id", "label", "name")
        if label_key(name) not in labels:
            if is_header or name.startswith("# "):
                continue
            name, description = found.groups() if (found := DESCRIBED.match(name)) else (name, "")
        entries.append(TopicEntry(name, at, descriptions=[("", description)]))
    return entries


def _tabled(grid: list[tuple[str, list[str]]], labels: dict[str, str]) -> list[TopicEntry]:
    counts = [
        sum(bool(_role(cell)[0]) and label_key(cell) not in labels for cell in row)
        for _, row in grid[:TITLE_ROWS]
    ]
    top = counts.index(max(counts)) + 1 if any(counts) else 0
    roles = list(map(_role, grid[top - 1][1])) if top else []
    columns = list(zip_longest(*(row for _, row in grid[top:]), fillvalue=""))
    if not columns:
        return []
    roles += [("", "")] * (len(columns) - len(roles))
    kinds = [role for role, _ in roles]
    matches = [sum(label_key(cell) in labels for cell in column) for column in columns]
    named = [kinds.index(role) for role in ("id", "label", "name") if role in kinds]
    place = named[0] if named and (matches[named[0]] or "id" in kinds) else None
    if place is None:
        place = matches.index(max(matches)) if any(matches) else [*named, 0][0]
    if not top and columns[0][0].startswith("<"):  # Annif: <URI>, label, notation
        place, roles[1:2] = 0, [("name", "")]
    elif not any(role for at, role in enumerate(kinds) if at != place):
        roles = [("description", "")] * len(roles)

    entries = []
    for at, row in grid[top:]:
        cells = [(*roles[i], cell) for i, cell in enumerate(row) if cell and i != place]
        if row[place]:
            entries.append(_entry(row[place], at, cells))
        elif names := [cell for role, _, cell in cells if role in ("label", "name")]:
            entries.append(_entry(names[0], at, cells))
        elif cells:
            raise CorpusError(f"{at}: the topic has no id and no name; give it one")
    return entries


def _entry(id: str, at: str, cells: list[tuple[str, str, str]]) -> TopicEntry:
    entry = TopicEntry(re.sub("^<(.*)>$", r"\1", id), at)
    for role, language, cell in cells:
        if role in ("label", "name"):
            entry.names.append((language, cell))
        elif role == "synonyms":
            entry.synonyms += _parts(cell)
        elif role == "description" and not NUMBER.fullmatch(cell):
            entry.descriptions.append((language, cell))
        elif role == "parent":
            entry.parents.append(cell)
        elif role == "replaced_by":
            entry.retired = True
            entry.replaced_by += [] if cell.lower() in RETIRED else [cell]
        elif role == "retired":
            entry.retired |= as_flag(cell) is not False
    return entry


def _role(heading: str) -> tuple[str, str]:
    """What a column with this heading holds, and in which language; "" where that is unknown."""
    marked = LANGUAGE.fullmatch(heading.strip().lower())
    for words, language in [(heading.lower(), ""), *([marked.groups()] if marked else [])]:
        if found := HEADING.fullmatch(re.sub(r"^skos:|[\s_-]", "", words)):
            return "name" if language and found["label"] else str(found.lastgroup), language
    return "", ""


def _parts(cell: str) -> list[str]:
    parts = re.split("[;|\n]" if re.search("[;|\n]", cell) else ",", cell)
    return [part.strip() for part in parts if part.strip()]


def _cell(value: Any, at: str) -> str:
    return _decoded(as_text(value), at)


def _decoded(text: str, at: str) -> str:
    try:
        return decoded(text).strip()
    except ValueError as error:
        raise CorpusError(f"{at}: {error}") from error


def _language(
    entries: list[TopicEntry], texts: Sequence[str], asked: str | None, source: object
) -> str:
    """That whose names cover the most of the texts' words. Failing that, English or the fullest."""
    counts = Counter(language for entry in entries for language, _ in entry.names if language)
    if asked and counts:
        if found := [one for one in counts if asked.lower() in (one, one.partition("-")[0])]:
            return min(found)
        raise CorpusError(
            f"{source} has no names in {quoted(asked)}; choose from {', '.join(sorted(counts))}"
        )
    words: dict[str, set[str]] = {language: set() for language in counts}
    for language, name in (pair for entry in entries for pair in entry.names if len(counts) > 1):
        words.get(language, set()).update(re.findall(r"\w+", name.lower()))
    sample = " ".join(texts[i][:2000] for i in range(0, len(texts), len(texts) // 500 + 1))
    used = Counter(re.findall(r"\w+", sample.lower()))
    covered = {one: sum(used[word] for word in words[one] & used.keys()) for one in counts}
    return max(counts, key=lambda one: (covered[one], one == "en", counts[one]), default="")


def _topic_set(entries: list[TopicEntry], labels: dict[str, str], language: str) -> TopicSet:
    """An id takes the corpus's spelling."""
    topics, places = TopicSet(), dict[str, TopicEntry]()
    exact = Counter(label_key(entry.id) for entry in entries)
    for entry in entries:
        key = label_key(entry.id)
        # URIs may differ in case alone.
        id = entry.id if exact[key] > 1 and "://" in key else labels.get(key, tidy(entry.id))
        if (first := places.setdefault(id if "://" in key else key, entry)) is not entry:
            raise CorpusError(f"{entry.place}: {quoted(id)} is also at {first.place}; keep one")
        names = [name for _, name in sorted(entry.names, key=lambda pair: pair[0] != language)]
        topics.names[id] = tidy(names[0]) if names else ""
        spoken = [text for one, text in entry.descriptions if one in (language, "") and text]
        others = list(dict.fromkeys(map(tidy, [*names, *entry.synonyms])))[bool(names) :]
        if others:
            topics.synonyms[id] = others
        if spoken:
            topics.descriptions[id] = " ".join(spoken)
        if entry.parents:
            topics.parents[id] = entry.parents
        if entry.retired:
            topics.replaced_by[id] = entry.replaced_by

    def ids(cells: list[str]) -> list[str]:
        written = [one for cell in cells for one in ([cell] if topics.find(cell) else _parts(cell))]
        found = (topics.find(one) or labels.get(label_key(one), one) for one in written)
        return list(dict.fromkeys(found))

    parents, replaced_by = (
        {id: ids(cells) for id, cells in links.items()}
        for links in (topics.parents, topics.replaced_by)
    )
    new = {id: "" for some in replaced_by.values() for id in some if id not in topics.names}
    return replace(topics, names=topics.names | new, parents=parents, replaced_by=replaced_by)

"""A folder as a corpus: which layout it has, and the readers of those that hold documents."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from hashlib import blake2b
from io import StringIO
from pathlib import Path
from typing import NamedTuple

from textcat.corpus import annif, mailboxes, reuters
from textcat.corpus.builder import NOT_LABELLED, CorpusBuilder
from textcat.corpus.extract.containers import Member
from textcat.corpus.extract.documents import members_of, read_members
from textcat.corpus.extract.extracted import Extracted
from textcat.corpus.files import TextFile
from textcat.corpus.labels import RawLabels
from textcat.corpus.names import Side, held_out_side, side_of
from textcat.corpus.suffixes import TABLE_FORMATS, suffix_of
from textcat.corpus.tables.formats import is_table
from textcat.corpus.walk import Entry, walk
from textcat.corpus.wording import counted, printable_name, quoted
from textcat.errors import CorpusError

# What operating systems, editors and packagers leave in folders.
CLUTTER = re.compile(
    r"(?:^|/)(?:\.|~\$|__MACOSX/|__pycache__/|(?:thumbs\.db|desktop\.ini)$|[^/]*(?:~|\.textcat)$)",
    re.IGNORECASE,
)
ABOUT = re.compile(
    r"(?:^|/)(?:(?:readme|licen[cs]e|copying)(?:\.(?:txt|md|rst))?"
    r"|(?:dataset_infos?|dataset_dict|state)\.json)$",  # Hugging Face's
    re.IGNORECASE,
)
NLTK_INDEX = "cats.txt"
MAX_SNIFFED = 200  # in a larger folder, opening every file to see if it is a table takes too long


class FolderLayout(NamedTuple):
    choose: Callable[[Sequence[Entry]], Sequence[Entry]]  # no files if the layout does not fit
    # None if each file is read as if the user had named it.
    read: Callable[[Path, Sequence[Entry], CorpusBuilder], None] | None = None


def survey(root: Path, builder: CorpusBuilder) -> tuple[FolderLayout, Sequence[Entry]]:
    """A folder's layout and the files to read. The other files are counted in the notes."""
    everything = list(walk(root))
    entries = [
        e
        for e in everything
        if not (CLUTTER.search(e.name) or ABOUT.search(e.name)) or mailboxes.in_maildir(e)
    ]
    layout, chosen = _layout(root, entries)
    names = {entry.name for entry in chosen}
    for name in (entry.name for entry in everything if entry.name not in names):
        if not (layout is REUTERS and reuters.NOTES.fullmatch(name)):
            builder.count("file", "skipped as no part of the corpus", str(root / name))
    return layout, chosen


def _layout(root: Path, entries: Sequence[Entry]) -> tuple[FolderLayout, Sequence[Entry]]:
    for layout in LAYOUTS:
        if chosen := layout.choose(entries):
            return layout, chosen
    # Last, since a folder of any layout may still hold the archive that it came from.
    if archives := [e for e in entries if not e.problem and reuters.is_archive(e.name)]:
        return REUTERS, archives
    if problem := next((entry.problem for entry in entries if entry.problem), None):
        raise CorpusError(f"{root} holds nothing to read: {problem.reason}")
    holds = "has files but no labels for them" if entries else "is empty"
    raise CorpusError(
        f"{root} {holds}; a corpus is a folder or a mailbox for each category, "
        "a labelled table, or Reuters .sgm files"
    )


def _table_files(entries: Sequence[Entry]) -> list[Entry]:
    files = [entry for entry in entries if not entry.problem]
    return [entry for entry in files if _is_table(entry, sniff=len(files) <= MAX_SNIFFED)]


def table_sides(root: Path, entries: Sequence[Entry]) -> list[Side | None]:
    """By each table's name, else its path. If no table has a side, all take the folder's."""
    sides = [side_of(entry.name.rpartition("/")[2]) or side_of(entry.name) for entry in entries]
    return sides if any(sides) else [side_of(root.name)] * len(entries)


def _is_table(entry: Entry, sniff: bool) -> bool:
    path = Path(entry.path)
    if suffix_of(path) in TABLE_FORMATS:
        return True
    # Deeper down, a text with tabs in it is a category's document.
    folder = entry.name.rpartition("/")[0]
    on_top = not folder or ("/" not in folder and side_of(folder) is not None)
    return sniff and on_top and is_table(path)


def _category_files(entries: Sequence[Entry]) -> list[Entry]:
    """The files in subfolders. Beside tables, the documents must be more, in several folders."""
    filed = [entry for entry in entries if "/" in entry.name]
    found = {entry.name for entry in _table_files(entries)} if filed else set()
    documents = [entry for entry in filed if entry.name not in found]
    folders = {entry.name.rpartition("/")[0] for entry in documents}
    outnumber = len(folders) > 1 and len(documents) > len(found)
    return filed if documents and (outnumber or not found) else []


def _read_categories(root: Path, entries: Sequence[Entry], builder: CorpusBuilder) -> None:
    """A folder for each category. The same text in several folders is one document."""
    paths = _without_wrappers([entry.name.split("/") for entry in entries])
    _add_categories(root, entries, paths, builder, "category folder")


def _read_mailboxes(root: Path, entries: Sequence[Entry], builder: CorpusBuilder) -> None:
    _add_categories(root, entries, mailboxes.as_categories(entries), builder, "mail folder")


def _add_categories(
    root: Path, entries: Sequence[Entry], paths: list[list[str]], builder: CorpusBuilder, noun: str
) -> None:
    is_split = _is_split(paths)
    held_out = held_out_side(side_of(parts[0]) for parts in paths if is_split and len(parts) > 2)
    seen: dict[tuple[bool, bytes], int] = {}
    filed: dict[Entry, tuple[str, bool]] = {}  # each one's category, and whether it is a test's
    for entry, parts in zip(entries, paths, strict=True):
        name = printable_name(entry.name)
        side = side_of(parts[0]) if is_split else None
        folders = parts[1:-1] if is_split else parts[:-1]
        if not folders or (is_split and not side):
            builder.count("file", "skipped as in no category of the split", name)
            continue
        if len(folders) > 1:
            builder.count("file", "in deeper folders took the top folder's label", name)
        filed[entry] = printable_name(folders[0]), bool(side and side == held_out)
    for entry, document in _readable_documents(filed, builder):
        (category, in_test), id = filed[entry], printable_name(document.id_in(entry.name))
        content = blake2b(" ".join(document.text.split()).encode(errors="replace")).digest()
        first = seen.setdefault((in_test, content[:16]), len(builder.ids))
        if first == len(builder.ids):
            builder.add(id, document.text.strip(), RawLabels((category,)), in_test)
        else:
            if category not in (names := builder.labels[first].names):
                builder.labels[first] = RawLabels((*names, category))
            merged = "file" if document.part is None else "document"
            builder.count(merged, "merged with another of the same content", id)
    categories = {category for category, _ in filed.values()}
    if not categories:
        raise CorpusError(f"{root} has no folders of documents; make a folder for each category")
    split = f", {held_out} held out" if held_out else ""
    builder.describe(root, f"{counted(len(categories), noun)}{split}")


def _readable_documents(
    entries: Collection[Entry], builder: CorpusBuilder
) -> Iterator[tuple[Entry, Extracted]]:
    """The documents in these files. Whatever was not read is counted, with the reason."""
    ocr = builder.options.ocr_languages

    def members() -> Iterator[tuple[Entry, Member]]:
        for done, entry in enumerate(entries, 1):
            builder.progress("Reading", done, len(entries))
            for member in [Member(entry.problem)] if entry.problem else members_of(entry.path, ocr):
                yield entry, member

    for entry, document in read_members(members(), ocr):
        where = f"{printable_name(document.id_in(entry.name))} ({document.reason})"
        if document.status == "skipped":
            builder.count("file", "skipped as no document", where)
        elif document.status == "review":
            builder.count("document", "read only in part", where)
        elif document.status != "ok":
            why = "having no text" if document.status == "empty" else "being unreadable"
            builder.leave_out("document", f"left out for {why}", where)
        if document.text:
            yield entry, document


def _is_split(paths: list[list[str]]) -> bool:
    """Whether the top folders are sides of a split: categories too may be called "training"."""
    sides = {top: side_of(top) for top in {parts[0] for parts in paths}}
    nested = {sides[parts[0]] for parts in paths if len(parts) > 2}
    if "train" not in nested or len(set(sides.values()) - {None}) < 2:
        return False
    # A rule of thumb: a few stray files, under a tenth, do not undo a split.
    outside = sum(sides[parts[0]] is None for parts in paths)
    return outside * 10 < len(paths) or (len(nested) > 1 and None not in nested)


def _without_wrappers(paths: list[list[str]]) -> list[list[str]]:
    """Drop a folder that only holds the real ones, as unpacking an archive leaves."""
    while len({parts[0] for parts in paths}) == 1:
        if sum(len(parts) > 2 for parts in paths) * 2 <= len(paths):
            break
        paths = [parts[1:] or parts for parts in paths]
    return paths


def _nltk_files(entries: Sequence[Entry]) -> Sequence[Entry]:
    return entries if any(map(_is_index, entries)) else []


def _read_nltk(root: Path, entries: Sequence[Entry], builder: CorpusBuilder) -> None:
    """NLTK's categorized corpora: files, and a `cats.txt` with each one's path and labels."""
    path, _, problem = next(filter(_is_index, entries))
    if problem:
        raise CorpusError(f"{path} is no index ({problem.reason}); put a file there")
    index = Path(path)
    files = {entry.name: entry for entry in entries}
    categories = _nltk_categories(index, files)
    labelled = {files[name]: labels for name, labels in categories.items()}
    _add_files(root, labelled, builder, f"an NLTK corpus, labels from {index.name}")
    for name in files:
        if name not in categories and name != index.name:
            builder.count("file", f"skipped as not in {index.name}", name)


def _read_annif(root: Path, entries: Sequence[Entry], builder: CorpusBuilder) -> None:
    pairs = annif.subject_files(entries)
    if not any(pairs.values()):
        raise CorpusError(f"{root} has Annif's subject files but no texts; put a .txt beside each")
    # The folders of a split often link to the texts in a folder of all.
    texts: dict[str, Entry] = {}
    for text in sorted(pairs, key=lambda text: (not pairs[text], not _side_by_folder(text))):
        first = texts.setdefault(os.path.realpath(text.path), text)
        if first is not text:
            builder.count("file", "skipped as a link to a text that is read", text.name)
    subjects = {
        text: annif.read_subjects(file, builder.options.encoding) if file else {}
        for text, file in pairs.items()
        if texts[os.path.realpath(text.path)] is text
    }
    titles = {uri: name for some in subjects.values() for uri, name in some.items() if name}
    uris = {name: uri for uri, name in titles.items()}  # a .key file may have only the names
    labelled = {text: tuple(uris.get(id, id) for id in some) for text, some in subjects.items()}
    builder.topics.names.update(titles)
    _add_files(root, labelled, builder, "Annif's texts and subject files")
    used = {*pairs, *pairs.values()}
    for entry in entries:
        if entry not in used:
            builder.count("subject file", "skipped as no text's", printable_name(entry.name))


def _side_by_folder(entry: Entry) -> Side | None:
    return side_of(entry.name.rpartition("/")[0])


def _add_files(
    root: Path, labelled: dict[Entry, tuple[str, ...]], builder: CorpusBuilder, read_as: str
) -> None:
    """Files whose labels are kept apart from them. Their folders may be the sides of a split."""
    held_out = held_out_side(map(_side_by_folder, labelled))
    for entry, document in _readable_documents(labelled, builder):
        name, labels = printable_name(entry.name), labelled[entry]
        in_test = held_out is not None and _side_by_folder(entry) == held_out
        if labels or builder.options.blank_labels == "none":
            builder.add(document.id_in(name), document.text.strip(), RawLabels(labels), in_test)
        else:
            builder.leave_out("document", NOT_LABELLED, name)
            builder.add_unlabelled(document.text.strip(), usable=not in_test)
    builder.describe(root, read_as + (f", {held_out} held out" if held_out else ""))


def _is_index(entry: Entry) -> bool:
    return entry.name.lower() == NLTK_INDEX


def _nltk_categories(index: Path, files: dict[str, Entry]) -> dict[str, tuple[str, ...]]:
    """The labels of each file in the index, in its order. NLTK's reader parses the lines.

    Only a line's path is looked at first: NLTK names no line in its errors, and fails on `\\`
    in a path and on a path with no labels.
    """
    from nltk.corpus.reader import CategorizedCorpusReader

    names, lines = [], []
    for number, line in TextFile(index).filled_lines():
        written = line.split(maxsplit=1)[0]
        names.append(name := written.replace("\\", "/").removeprefix("./"))
        if name not in files:
            raise CorpusError(
                f"{index}, line {number}: there is no file {quoted(name)}; correct the line"
            )
        if line.strip() != written:
            lines.append(line.replace(written, name, 1).strip())
    reader = CategorizedCorpusReader({"cat_file": index.name, "cat_delimiter": None})
    reader.fileids, reader.open = files.keys, lambda _: StringIO("\n".join(lines))
    return {name: tuple(reader.categories(name)) for name in names}


REUTERS = FolderLayout(reuters.choose)
# The first that chooses any file has the folder.
LAYOUTS = (
    FolderLayout(_nltk_files, _read_nltk),
    REUTERS,
    FolderLayout(annif.choose, _read_annif),
    FolderLayout(mailboxes.choose, _read_mailboxes),
    FolderLayout(_category_files, _read_categories),
    FolderLayout(_table_files),
)

"""A folder for each category."""

from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path

from textcat.corpus.builder import CorpusBuilder
from textcat.corpus.extract.documents import read_documents
from textcat.corpus.extract.formats import Extracted
from textcat.corpus.labels.spelling import Written
from textcat.corpus.layouts import tables
from textcat.corpus.splits import held_out_side, side_of
from textcat.corpus.walk import Entry
from textcat.corpus.wording import counted, printable_name
from textcat.errors import CorpusError


def choose(entries: Sequence[Entry]) -> list[Entry]:
    """All that is in subfolders, unless this is rather a folder of tables."""
    filed = [entry for entry in entries if "/" in entry.name]
    found = {entry.name for entry in tables.choose(entries)} if filed else set()
    documents = [entry for entry in filed if entry.name not in found]
    folders = {entry.name.rpartition("/")[0] for entry in documents}
    outnumber = len(folders) > 1 and len(documents) > len(found)
    return filed if documents and (outnumber or not found) else []


def read(root: Path, entries: Sequence[Entry], builder: CorpusBuilder) -> None:
    routes = _without_wrappers([entry.name.split("/") for entry in entries])
    is_split = _is_split(routes)
    held_out = held_out_side(side_of(route[0]) for route in routes if is_split and len(route) > 2)
    seen: dict[tuple[bool, bytes], int] = {}
    categories = set()
    for done, (entry, route) in enumerate(zip(entries, routes, strict=True), 1):
        builder.progress("Reading", done, len(entries))
        name = printable_name(entry.name)
        side = side_of(route[0]) if is_split else None
        folders = route[1:-1] if is_split else route[:-1]
        if not folders or (is_split and not side):
            builder.count("file", "skipped as in no category of the split", name)
            continue
        if len(folders) > 1:
            builder.count("file", "in deeper folders took the top folder's label", name)
        category, in_test = printable_name(folders[0]), bool(side and side == held_out)
        categories.add(category)
        for document in readable_documents(entry, builder):
            content = blake2b(" ".join(document.text.split()).encode(errors="replace")).digest()
            first = seen.setdefault((in_test, content[:16]), len(builder.ids))
            if first == len(builder.ids):
                id = printable_name(document.id_in(entry.name))
                builder.add(id, document.text.strip(), Written((category,)), in_test)
            else:
                if category not in (names := builder.labels[first].names):
                    builder.labels[first] = Written((*names, category))
                builder.count("file", "merged with another of the same content", name)
    if not categories:
        raise CorpusError(f"{root} has no folders of documents; make a folder for each category")
    split = f", {held_out} held out" if held_out else ""
    builder.describe(root, f"{counted(len(categories), 'category folder')}{split}")


def readable_documents(entry: Entry, builder: CorpusBuilder) -> list[Extracted]:
    """The documents in a file. Whatever has no text is counted, with the reason."""
    documents = [entry.problem] if entry.problem else read_documents(entry.path)
    for document in documents:
        where = f"{printable_name(entry.name)} ({document.reason})"
        if document.status == "skipped":
            builder.count("file", "skipped as no document", where)
        elif document.status != "ok":
            why = "having no text" if document.status == "empty" else "being unreadable"
            builder.leave_out("document", f"left out for {why}", where)
    return [document for document in documents if document.status == "ok"]


def _is_split(routes: list[list[str]]) -> bool:
    """Whether the top folders are sides of a split: categories too may be called "training"."""
    sides = {top: side_of(top) for top in {route[0] for route in routes}}
    nested = {sides[route[0]] for route in routes if len(route) > 2}
    if "train" not in nested or len(set(sides.values()) - {None}) < 2:
        return False
    outside = sum(sides[route[0]] is None for route in routes)
    return outside * 10 < len(routes) or (len(nested) > 1 and None not in nested)


def _without_wrappers(routes: list[list[str]]) -> list[list[str]]:
    """Drop a folder that only holds the real ones, as unpacking an archive leaves."""
    while len({route[0] for route in routes}) == 1:
        if sum(len(route) > 2 for route in routes) * 2 <= len(routes):
            break
        routes = [route[1:] or route for route in routes]
    return routes

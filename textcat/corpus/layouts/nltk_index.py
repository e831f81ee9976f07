"""NLTK's categorized corpora: files, and a `cats.txt` with a line for each."""

from collections.abc import Sequence
from io import StringIO
from pathlib import Path

from textcat.corpus.builder import NOT_LABELLED, CorpusBuilder
from textcat.corpus.labels.spelling import Written
from textcat.corpus.layouts.categories import readable_documents
from textcat.corpus.splits import held_out_side, side_of
from textcat.corpus.text_file import TextFile
from textcat.corpus.walk import Entry
from textcat.corpus.wording import quoted
from textcat.errors import CorpusError

INDEX = "cats.txt"


def choose(entries: Sequence[Entry]) -> Sequence[Entry]:
    return entries if any(map(_is_index, entries)) else []


def read(root: Path, entries: Sequence[Entry], builder: CorpusBuilder) -> None:
    path, _, problem = next(filter(_is_index, entries))
    if problem:
        raise CorpusError(f"{path} is no index ({problem.reason}); put a file there")
    index = Path(path)
    files = {entry.name: entry for entry in entries}
    categories = _categories(_lines(index, files))
    sides = {name: side_of(name.rpartition("/")[0]) for name in categories}
    held_out = held_out_side(sides.values())
    for done, (name, labels) in enumerate(categories.items(), 1):
        builder.progress("Reading", done, len(categories))
        if not labels and builder.options.blank_labels == "skip":
            builder.leave_out("document", NOT_LABELLED, name)
            continue
        in_test = held_out is not None and sides[name] == held_out
        for document in readable_documents(files[name], builder):
            builder.add(document.id_in(name), document.text.strip(), Written(labels), in_test)
    for name in files:
        if name not in categories and name != index.name:
            builder.count("file", f"skipped as not in {index.name}", name)
    split = f", {held_out} held out" if held_out else ""
    builder.describe(root, f"an NLTK corpus, labels from {index.name}{split}")


def _is_index(entry: Entry) -> bool:
    return entry.name.lower() == INDEX


def _lines(index: Path, files: dict[str, Entry]) -> list[list[str]]:
    """Each is a file's name, then its labels."""
    lines = []
    for number, line in TextFile(index).filled_lines():
        name, *labels = line.split()
        name = name.replace("\\", "/").removeprefix("./")
        if name not in files:
            raise CorpusError(
                f"{index}, line {number}: there is no file {quoted(name)}; correct the line"
            )
        lines.append([name, *labels])
    return lines


def _categories(lines: list[list[str]]) -> dict[str, tuple[str, ...]]:
    from nltk.corpus.reader import CategorizedCorpusReader

    names = dict.fromkeys(line[0] for line in lines)

    class Index(CategorizedCorpusReader):
        """NLTK's reader, given tidied lines: it fails on blank ones, tabs and UTF-16."""

        def fileids(self) -> dict[str, None]:
            return names

        def open(self, name: str) -> StringIO:
            return StringIO("\n".join(" ".join(line) for line in lines if len(line) > 1))

    index = Index({"cat_file": INDEX})
    return {name: tuple(index.categories(name)) for name in names}

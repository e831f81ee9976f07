"""NLTK's categorized corpora: files, and a `cats.txt` with a line for each."""

from collections.abc import Sequence
from io import StringIO
from pathlib import Path

from nltk.corpus.reader import CategorizedCorpusReader

from textcat.corpus.compressed import TextFile
from textcat.corpus.folders import readable_documents
from textcat.corpus.labels import Written
from textcat.corpus.reading import NOT_LABELLED, Reading
from textcat.corpus.splits import held_out_side, side_of
from textcat.corpus.walk import Entry
from textcat.errors import CorpusError


def read_nltk_layout(index: Path, entries: Sequence[Entry], reading: Reading) -> None:
    files = {entry.name: entry for entry in entries}
    categories = _categories(index, files)
    sides = {name: side_of(name.rpartition("/")[0]) for name in categories}
    held_out = held_out_side(sides.values())
    for done, (name, labels) in enumerate(categories.items(), 1):
        reading.progress("Reading", done, len(categories))
        if not labels and reading.options.blank_labels == "skip":
            reading.leave_out("document", NOT_LABELLED, name)
            continue
        in_test = held_out is not None and sides[name] == held_out
        for document in readable_documents(files[name], reading):
            reading.add(document.id_in(name), document.text.strip(), Written(labels), in_test)
    for name in files:
        if name not in categories and name != index.name:
            reading.count("file", f"skipped as not in {index.name}", name)
    split = f", {held_out} held out" if held_out else ""
    reading.describe(index.parent, f"an NLTK corpus, labels from {index.name}{split}")


class Index(CategorizedCorpusReader):
    """NLTK's reader of `cats.txt`, given tidied lines: it fails on blank ones, tabs and UTF-16."""

    def __init__(self, lines: list[list[str]]) -> None:
        super().__init__({"cat_file": "cats.txt"})
        self.lines = lines
        self.names = {line[0] for line in lines}

    def fileids(self) -> set[str]:
        return self.names

    def open(self, name: str) -> StringIO:
        return StringIO("\n".join(" ".join(line) for line in self.lines if len(line) > 1))


def _categories(path: Path, files: dict[str, Entry]) -> dict[str, tuple[str, ...]]:
    lines = []
    for number, line in TextFile(path).filled_lines():
        name, *labels = line.split()
        name = name.replace("\\", "/").removeprefix("./")
        if name not in files:
            raise CorpusError(f"{path}, line {number}: there is no file '{name}'; correct the line")
        lines.append([name, *labels])
    index = Index(lines)
    return {name: tuple(index.categories(name)) for name, *_ in lines}

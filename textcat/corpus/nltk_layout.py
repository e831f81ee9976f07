"""NLTK's categorized corpora: files, and a `cats.txt` with a line for each."""

from pathlib import Path

from textcat.corpus.compressed import TextFile
from textcat.corpus.folders import readable_documents
from textcat.corpus.labels import Written
from textcat.corpus.reading import NOT_LABELLED, Reading
from textcat.corpus.splits import held_out_side, side_of
from textcat.corpus.walk import Entry
from textcat.errors import CorpusError


def read_nltk_layout(index: Path, entries: list[Entry], reading: Reading) -> None:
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


def _categories(index: Path, files: dict[str, Entry]) -> dict[str, tuple[str, ...]]:
    from nltk.corpus.reader import CategorizedPlaintextCorpusReader

    # NLTK's own parsing of the index fails on blank lines, tabs and a byte order mark.
    listed: dict[str, list[str]] = {}
    for number, line in TextFile(index).filled_lines():
        name, *labels = line.split()
        name = name.replace("\\", "/").removeprefix("./")
        if name not in files:
            raise CorpusError(
                f"{index}, line {number}: there is no file '{name}'; correct the line"
            )
        listed.setdefault(name, []).extend(labels)
    labelled = {name: labels for name, labels in listed.items() if labels}
    corpus = CategorizedPlaintextCorpusReader(str(index.parent), list(labelled), cat_map=labelled)
    return {name: tuple(corpus.categories(name)) if name in labelled else () for name in listed}

"""A folder of mixed office files, beside the same stories as plain text."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import xlsxwriter

from benchmarks.bench import Bench
from benchmarks.inputs.corpus_files import Documents
from benchmarks.inputs.document_files import DOCUMENT_FILES, write_text
from benchmarks.report import Row, middle, ratio
from benchmarks.running import RunError, interleave


def write_xlsx(path: Path, documents: Documents) -> None:
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for row, line in enumerate(line for text, _ in documents for line in text.splitlines()):
            sheet.write_string(row, 0, line.strip("\x02\x03"))


WRITERS = {name: DOCUMENT_FILES[name] for name in ("docx", "pdf", "eml", "odt", "rtf", "html")}
WRITERS["xlsx"] = write_xlsx


def label_office(bench: Bench) -> Iterator[Row]:
    """A story a file, in the order of the test stories, so that the labels can be scored."""
    count = bench.size(7000)

    def folder(name: str, writers: dict) -> Path:
        def write(path: Path) -> None:
            path.mkdir()
            for number, (story, kind) in enumerate(zip(bench.unseen(count), cycle(writers))):
                writers[kind](path / f"{number:07}.{kind}", [story])

        return bench.kept(f"{name}-{count}", write)

    folders = folder("office-as-text", {"txt": write_text}), folder("office", WRITERS)
    plain, mixed = interleave(list(map(bench.labelling, folders)), bench.repeats)
    _check_all_were_read(bench, folders[1])
    measured = f"{count / middle(mixed):,.0f} files a second; {ratio(mixed, plain):.1f}x the time"
    yield Row(f"`label`, {count:,} files: {', '.join(WRITERS)}", mixed, measured)
    yield Row("`label`, the same stories as text", plain)


def _check_all_were_read(bench: Bench, folder: Path) -> None:
    """A reader that gave up would be fast."""
    bench.labelling(folder).run()
    with (bench.work / "labels.jsonl").open("rb") as rows:
        statuses = Counter(json.loads(row)["status"] for row in rows)
    if unread := statuses.total() - statuses["ok"] - statuses["review"]:
        raise RunError(f"{unread:,} files of {folder} gave no text")

"""`textcat label`."""

import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from textcat.cli import options
from textcat.cli.reading import Delimiter, Encoding, Header, IdColumn, Ocr, OcrLanguage, TextColumns
from textcat.cli.terminal import note, print_table, progress_bar, say
from textcat.corpus.options import ReadOptions
from textcat.corpus.wording import counted
from textcat.errors import OptionError

if TYPE_CHECKING:
    from textcat.jobs.label.work import RowCounts

ROWS_SHOWN = 20  # of each table in the summary
STATUSES = ("ok", "review", "empty", "skipped", "error")

Inputs = Annotated[list[Path], Argument(metavar="INPUT...", help="Folders, tables or documents.")]
Target = Annotated[
    Path,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        help="A .jsonl, .csv or .xlsx file; - prints JSON Lines.",
    ),
]
Resume = Annotated[bool, Option("--resume", help="Go on from where a run was stopped.")]
AnswerFiles = Annotated[
    list[Path] | None,
    Option(
        metavar="FILE",
        help="People's decisions, which stand: an answers file or a corrected table; repeatable.",
    ),
]
Pick = Annotated[
    int | None,
    Option(min=1, metavar="N", help="Write only the N rows most worth a person's time."),
]


def label(
    inputs: Inputs,
    output: Target,
    model: options.ModelPath = options.DEFAULT_MODEL,
    answers: AnswerFiles = None,
    pick: Pick = None,
    resume: Resume = False,
    top: options.Top = 5,
    threshold: options.Threshold = None,
    min_labels: options.MinLabels = None,
    max_labels: options.MaxLabels = None,
    precision: options.Precision = None,
    exclude: options.Exclude = None,
    text_columns: TextColumns = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    header: Header = None,
    ocr: Ocr = False,
    ocr_language: OcrLanguage = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Label every file in a folder, or every row of a table.

    \b
    Examples:
      textcat label archive/ -o labels.csv
      textcat label tickets.xlsx -o labelled.xlsx --precision 0.95
      textcat label tickets.xlsx -o todo.xlsx --pick 100
      textcat label tickets.xlsx -o labelled.xlsx --answers todo.xlsx
      textcat label inbox.mbox scans.zip -o labels.csv --ocr
      textcat label posts.jsonl.gz -o labelled.jsonl --resume
    """
    from textcat.categorizer import Categorizer, Policy
    from textcat.jobs.drift import batch_notes
    from textcat.jobs.label.job import STANDARD_OUTPUT, LabelJob, LabelRequest

    piped = output == STANDARD_OUTPUT
    if piped and resume:
        raise OptionError("--resume needs a file to go on with; name one with -o")
    policy = Policy(top, threshold, min_labels, max_labels, precision, tuple(exclude or ()))
    reading = ReadOptions(
        text_columns=tuple(text_columns or ()),
        id_column=id_column,
        encoding=encoding,
        delimiter=delimiter,
        header=header,
        ocr=bool(ocr),
        ocr_language=ocr_language,
    )
    loaded = Categorizer.load(model)
    outlook = None if precision is None else loaded.precision_note(precision)
    request = LabelRequest(
        inputs, output, policy, reading, resume, jobs, scheduler, model, answers or (), pick
    )
    job = LabelJob(loaded, request)
    for line in job.readings():
        note(line)
    try:
        with progress_bar() as progress:
            counts = job.run(progress)
    except KeyboardInterrupt:
        if not piped:
            note("stopped; to go on from here, repeat the command with --resume")
        raise
    for line in job.notes:
        note(line)
    with redirect_stdout(sys.stderr) if piped else nullcontext():
        place = "standard output" if piped else output
        say(f"Wrote {counted(counts.rows, 'row')} to {place}")
        if job.labeller.decisions and not pick:
            say(f"People decided {counts.by_people:,} of them.")
        show_counts(counts, loaded.topics.shown)
        if outlook and counts.rows > counts.by_people and not pick:
            show_share(counts, outlook)
        if not pick:  # picked rows are meant to be unusual
            for line in batch_notes(loaded, policy, counts.statuses, counts.causes, counts.topics):
                say()
                say(line)
    if counts.errors:
        show_errors(counts)
        raise Exit(1)


def show_counts(counts: RowCounts, shown: Callable[[str], str]) -> None:
    from textcat.jobs.label.batches import TABLE_ROW

    show_ranked(["status", "rows"], {name: [n] for name, n in counts.statuses.items()})
    totals: Counter[str] = Counter()
    for key, count in counts.file_types.items():
        totals[key.rpartition(":")[0]] += count
    if set(totals) != {TABLE_ROW}:
        statuses = [status for status in STATUSES if status in counts.statuses]
        by_type = {
            name: [total, *(counts.file_types.get(f"{name}:{status}", 0) for status in statuses)]
            for name, total in totals.items()
        }
        show_ranked(["file type", "rows", *statuses], by_type)
    causes = {key.replace(":", ": ", 1): [n] for key, n in counts.causes.items()}
    show_ranked(["reason", "rows"], causes)
    show_ranked(["topic", "rows"], {shown(id): [n] for id, n in counts.topics.items()})


def show_ranked(headings: list[str], rows: Mapping[str, Sequence[int]]) -> None:
    """A table, ranked by its first column of counts."""
    ranked = sorted(rows, key=lambda name: (-rows[name][0], name))
    if ranked:
        say()
        shown = ranked[:ROWS_SHOWN]
        print_table(headings, [(name, *(f"{n:,}" for n in rows[name])) for name in shown])
    if len(ranked) > ROWS_SHOWN:
        say(f"and {len(ranked) - ROWS_SHOWN:,} more")


def show_share(counts: RowCounts, outlook: str) -> None:
    automatic, rows = (
        counts.statuses.get("ok", 0) - counts.by_people,
        counts.rows - counts.by_people,
    )
    say()
    say(f"Handled automatically: {automatic / rows:.1%} ({automatic:,} of {rows:,})")
    say(outlook)


def show_errors(counts: RowCounts) -> None:
    for error in counts.errors:
        note(f"error: {error}")
    if more := counts.statuses["error"] - len(counts.errors):
        note(f"and {more:,} more; each has its reason in the output")

"""`textcat audit`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from textcat.cli import options
from textcat.cli.reading import Corpora, read_aloud, with_read_options
from textcat.cli.terminal import WIDTH, note, print_json, printable, progress_bar, say, shortened
from textcat.corpus.options import ReadOptions

if TYPE_CHECKING:
    from textcat.jobs.audit.findings import Audit, Finding

Output = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Also write every finding to .csv or .json.",
    ),
]
Top = Annotated[
    int | None,
    Option(
        min=0, metavar="N", help="Show N findings of each kind.", show_default="10; in JSON, all"
    ),
]

FINDINGS_SHOWN, COPIES_SHOWN = 10, 4


@with_read_options
def audit(
    corpora: Corpora,
    *,
    output: Output = None,
    topics: options.Topics = None,
    top: Top = None,
    as_json: options.AsJson = False,
    seed: options.Seed = 0,
    reading: ReadOptions,
    jobs: options.Jobs = None,
) -> None:
    """Find wrong, missing and rare labels, and copies.

    \b
    Examples:
      textcat audit tickets.xlsx
      textcat audit reuters/ --top 50
      textcat audit train.csv test.csv -o findings.csv
    """
    from textcat.corpus.topic_files import read_topics
    from textcat.corpus.topics import NO_TOPICS
    from textcat.jobs.audit import report
    from textcat.jobs.audit.job import audit_corpus
    from textcat.loops import announced

    destination = report.check_destination(output, corpora) if output else None
    corpus = read_aloud(
        corpora, reading, topics=lambda: read_topics(topics) if topics else NO_TOPICS
    )
    if topics:
        named = read_topics(topics, corpus.label_names, corpus.texts)
        corpus = replace(corpus, topics=named, labels=named.resolved(corpus.labels))
    with progress_bar() as progress, announced(note):
        found = audit_corpus(corpus, seed, jobs, progress)
    for line in found.notes:
        note(line)
    if destination:
        report.write_report(found, destination)
        note(f"Wrote all findings to {output}.")
    if as_json:
        print_json(report.as_json(found, top))
    else:
        show(found, FINDINGS_SHOWN if top is None else top)


def show(found: Audit, top: int) -> None:
    sections = {
        "Probably wrong or missing labels": found.mislabels,
        "Copies with conflicting labels": found.conflicts,
        "Test documents that are also in the training part": found.leaks,
        "Labels too rare to learn": found.rare,
        "Groups of copies and near-copies, which share a fold": found.groups,
    }
    say(f"Audited {len(found.corpus):,} documents.")
    for title, findings in sections.items():
        if findings is found.leaks and not any(found.corpus.in_test):
            continue
        say()
        say(f"{title}: {len(findings):,}" if findings else f"{title}: none found")
        for number, finding in enumerate(findings[:top], 1):
            first, *rest = _lines(found, finding)
            for line in (f"{number:4}. {first}", *(f"      {line}" for line in rest)):
                say(shortened(printable(line), WIDTH))
        if len(findings) > top > 0:
            say(f"      and {len(findings) - top:,} more; see --top and -o")


def _lines(found: Audit, finding: Finding) -> list[str]:
    if finding.kind == "rare":
        return [finding.reason]
    # A copy of each labelling comes before any second one.
    labellings = {frozenset(found.corpus.labels[n]): n for n in reversed(finding.documents)}
    varied = sorted(labellings.values(), key=finding.documents.index)
    shown = list(dict.fromkeys([*varied, *finding.documents]))[:COPIES_SHOWN]
    documents = list(map(found.describe, shown))
    lines = [finding.reason]
    for about in documents:
        part = " (test)" if about["part"] == "test" else ""
        names = ", ".join(map(found.corpus.topics.shown, about["labels"]))
        lines.append(f"{about['id']}{part}: {names or 'no topic'}")
    return [*lines, f"| {text}"] if (text := documents[0]["text"]) else lines

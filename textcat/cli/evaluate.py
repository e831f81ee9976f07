"""`textcat evaluate`."""

from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Option

from textcat.cli import options
from textcat.cli.quality import EVALUATE_NAMES, copies_note, print_metrics
from textcat.cli.reading import Corpora, read_aloud, with_read_options
from textcat.cli.terminal import note, print_json, print_table, progress_bar, say
from textcat.corpus.options import ReadOptions
from textcat.errors import CorpusError

Html = Annotated[
    Path | None,
    Option(metavar="FILE", readable=False, help="Also write a report, which quotes documents."),
]

TOPICS_SHOWN = 20


@with_read_options
def evaluate(
    corpora: Corpora,
    *,
    model: options.ModelPath = options.DEFAULT_MODEL,
    as_json: options.AsJson = False,
    html: Html = None,
    threshold: options.Threshold = None,
    min_labels: options.MinLabels = None,
    max_labels: options.MaxLabels = None,
    reading: ReadOptions,
    jobs: options.Jobs = None,
) -> None:
    """Measure a model on a corpus, or on its test part.

    \b
    Examples:
      textcat evaluate reuters/
      textcat evaluate reuters/ --html report.html
      textcat evaluate held-out.csv -m tickets.textcat --json
    """
    from textcat.categorizer import Categorizer, Policy
    from textcat.evaluation.copies import fair_test_part

    policy = Policy(threshold=threshold, min_labels=min_labels, max_labels=max_labels)
    categorizer = Categorizer.load(model)
    if html:
        from textcat.jobs.report.page import Report

        others = " and others" * (len(corpora) > 1)
        report = Report(
            html, f"{model.name} on {corpora[0].resolve().name}{others}", EVALUATE_NAMES
        )
    corpus = read_aloud(corpora, reading, topics=lambda: categorizer.topics)
    test, copies = fair_test_part(corpus, jobs)
    if copies and not test:
        raise CorpusError(
            f"{corpora[0]}: every test document has a copy in the training part, so they say "
            "nothing of new ones; evaluate on other documents"
        )
    if copies:
        note(copies_note(copies))
    corpus = test or corpus
    with progress_bar() as progress:
        measure = report.evaluate if html else Categorizer.evaluate_corpus
        evaluation = measure(categorizer, corpus, policy, jobs, progress)
    for line in evaluation.notes:
        note(line)
    if html:
        note(f"Wrote {html}" + "; it quotes document text" * categorizer.reads_text)
    if as_json:
        print_json(
            {**evaluation.overall, "copies_left_out": copies, "per_topic": evaluation.per_topic}
        )
        return
    seen, shown = evaluation.topics_seen(), categorizer.topics.shown
    rows = [
        [shown(label), f"{row['support']:,}", f"{row['predicted']:,}"]
        + [f"{row[metric]:.3f}" for metric in ("precision", "recall", "f1")]
        for label, row in islice(seen.items(), TOPICS_SHOWN)
    ]
    print_table(("topic", "documents", "assigned", "precision", "recall", "F1"), rows)
    if len(seen) > TOPICS_SHOWN:
        say(f"and {len(seen) - TOPICS_SHOWN:,} rarer topics; --json and --html have them all")
    say()
    say(f"Quality on {evaluation.overall['documents']:,} documents:")
    print_metrics(evaluation.overall)

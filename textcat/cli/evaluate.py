"""`textcat evaluate`."""

import os
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from textcat.cli import options
from textcat.cli.quality import copies_note, print_metrics
from textcat.cli.reading import Corpora, read_aloud, with_read_options
from textcat.cli.terminal import note, print_json, print_table, progress_bar, say
from textcat.corpus.options import ReadOptions
from textcat.errors import CorpusError, OptionError

if TYPE_CHECKING:
    from textcat.categorizer import Categorizer, Policy
    from textcat.corpus.corpus import Corpus

Models = Annotated[
    list[Path] | None,
    Option(
        "--model",
        "-m",
        metavar="FILE",
        help="The model file; or twice, an old and a new one to compare.",
        show_default=options.MODEL_DEFAULTS,
    ),
]
Html = Annotated[
    Path | None,
    Option(metavar="FILE", help="Also write a report, which quotes documents."),
]

TOPICS_SHOWN = 20


@with_read_options
def evaluate(
    corpora: Corpora,
    *,
    models: Models = None,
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
      textcat evaluate held-out.csv -m old.textcat -m new.textcat
    """
    from textcat.categorizer import Categorizer, Policy
    from textcat.evaluation.copies import fair_test_part

    policy = Policy(threshold=threshold, min_labels=min_labels, max_labels=max_labels)
    # Not left to typer, which would split the variable's value into a list.
    models = models or [Path(os.environ.get(options.MODEL_VARIABLE) or options.DEFAULT_MODEL)]
    if len(models) > 2:
        raise OptionError("give -m once, or twice to compare an old model with a new one")
    if html and len(models) > 1:
        raise OptionError("--html reports on one model; give -m once")
    loaded = list(map(Categorizer.load, models))
    model, categorizer = models[-1], loaded[-1]
    if html:
        from textcat.jobs.report.page import Report

        others = " and others" * (len(corpora) > 1)
        report = Report(html, f"{model.name} on {corpora[0].resolve().name}{others}")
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
    if len(loaded) > 1:
        compare(loaded, corpus, policy, jobs, copies, as_json)
        return
    with progress_bar() as progress:
        measure = report.evaluate if html else Categorizer.evaluate_corpus
        evaluation = measure(categorizer, corpus, policy, jobs, progress)
    for line in evaluation.notes:
        note(line)
    if html:
        note(f"Wrote {html}" + "; it quotes document text" * categorizer.reads_text)
    if as_json:
        print_json(evaluation.as_json(copies))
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


def compare(
    models: list[Categorizer],
    corpus: Corpus,
    policy: Policy,
    jobs: int | None,
    copies: int,
    as_json: bool,
) -> None:
    from textcat.cli.paired_tables import comparison_json, print_comparison
    from textcat.jobs.paired import compare_models

    old, new = models
    with progress_bar() as progress:
        found = compare_models(old, new, corpus, policy, jobs, progress)
    for side, evaluation in zip(("Old", "New"), found.evaluations, strict=True):
        for line in evaluation.notes:
            note(f"{side} model: {line}")
    if as_json:
        each = [evaluation.as_json(copies) for evaluation in found.evaluations]
        print_json({"models": each, **comparison_json(found)})
    else:
        print_comparison(
            found, lambda label: (new if label in new.labels else old).topics.shown(label)
        )

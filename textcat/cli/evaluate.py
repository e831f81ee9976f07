"""`textcat evaluate`."""

from textcat.cli import options
from textcat.cli.corpus_options import with_read_options
from textcat.cli.quality import print_metrics
from textcat.cli.reading import Corpora, read_aloud
from textcat.cli.terminal import note, print_json, print_table, progress_bar, say
from textcat.corpus.options import ReadOptions


@with_read_options
def evaluate(
    corpora: Corpora,
    *,
    model: options.ModelPath = options.DEFAULT_MODEL,
    as_json: options.AsJson = False,
    threshold: options.Threshold = None,
    min_labels: options.MinLabels = None,
    max_labels: options.MaxLabels = None,
    reading: ReadOptions,
    jobs: options.Jobs = None,
) -> None:
    """Measure a model on labelled documents: the test part, if there is one.

    \b
    Examples:
      textcat evaluate reuters/
      textcat evaluate held-out.csv -m tickets.textcat --json
    """
    from textcat.jobs.evaluate import evaluate_corpus
    from textcat.model.file import load_model
    from textcat.model.policy import Policy

    policy = Policy(threshold=threshold, min_labels=min_labels, max_labels=max_labels)
    loaded = load_model(model)
    corpus = read_aloud(corpora, reading)
    with progress_bar() as progress:
        evaluation = evaluate_corpus(loaded, corpus.test_part() or corpus, policy, jobs, progress)
    for line in evaluation.notes:
        note(line)
    if as_json:
        print_json({**evaluation.overall, "per_topic": evaluation.per_topic})
        return
    rows = [
        [name, f"{row['support']:,}", f"{row['predicted']:,}"]
        + [f"{row[metric]:.3f}" for metric in ("precision", "recall", "f1")]
        for name, row in evaluation.per_topic.items()
        if row["support"] or row["predicted"]
    ]
    print_table(("topic", "documents", "assigned", "precision", "recall", "F1"), rows)
    say()
    say(f"Quality on {evaluation.overall['documents']:,} documents:")
    print_metrics(evaluation.overall)

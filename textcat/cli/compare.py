"""`textcat compare`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from textcat.cli import compare_tables as tables
from textcat.cli import options
from textcat.cli.quality import METRIC_NAMES
from textcat.cli.reading import Corpora, read_aloud, with_read_options
from textcat.cli.terminal import note, print_json, progress_bar, say
from textcat.corpus.options import ReadOptions
from textcat.installation import require_extra
from textcat.learners.catalog import LEARNERS

if TYPE_CHECKING:
    from textcat.jobs.compare import Comparison

LEARNERS_A_TABLE = 4  # as many as fit 80 columns
ROW_TITLES = METRIC_NAMES | {"train_seconds": "training seconds", "test_seconds": "test seconds"}

Learners = Annotated[str, Option(metavar="A,B,...", help=f"Any of {', '.join(LEARNERS)}; or all.")]
Folds = Annotated[int, Option(min=2, metavar="N", help="Parts to deal the corpus into.")]


@with_read_options
def compare(
    corpora: Corpora,
    *,
    learners: Learners = "bpmll,svm",
    preset: options.Preset = "default",
    folds: Folds = 5,
    seed: options.Seed = 0,
    as_json: options.AsJson = False,
    markdown: options.AsMarkdown = False,
    reading: ReadOptions,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Cross-validate learners, and test their differences.

    The preset chooses the features, and which network bpmll is. A corpus's own test part is left
    untouched.

    \b
    Examples:
      textcat compare tickets.csv --learners bpmll,svm,mlrs
      textcat compare yeast.arff --learners all --preset paper --folds 10
      textcat compare reuters/ --subset first5 --json
    """
    options.check_one_format(as_json, markdown)
    names = options.learner_names(learners, known=list(LEARNERS), everything=list(LEARNERS))
    if scheduler:
        require_extra("cluster", "distributed")

    from textcat.jobs.compare import compare_learners, settings_of
    from textcat.jobs.cross_validation import Dataset
    from textcat.loops import announced

    plans = settings_of(names, preset, seed)
    corpus = read_aloud(corpora, reading)
    training = corpus.training_part()
    if held_out := len(corpus) - len(training):
        note(f"The test split ({held_out:,} of {len(corpus):,} documents) is not used")
    with progress_bar() as progress, announced(note):
        comparison = compare_learners(
            Dataset.of(training, folds, seed), plans, jobs, scheduler, progress
        )

    if as_json:
        run = {"documents": len(training), "folds": folds, "seed": seed, "preset": preset}
        print_json(run | comparison.as_json())
    else:
        say(f"Mean ± deviation over {folds} folds of {len(training):,} documents, preset {preset}.")
        say()
        show_figures(comparison, markdown)
        if len(names) > 1:
            tables.show_tests(comparison.tests, "the folds", markdown)
            say(f"Order on the papers' five metrics: {tables.order_text(comparison.order)}")


def show_figures(comparison: Comparison, markdown: bool) -> None:
    from textcat.jobs.cross_validation import deviations, means

    columns = {}
    for learner, figures in comparison.figures.items():
        spread = deviations(figures)
        columns[learner] = {
            metric: f"{tables.figure(mean)}±{tables.figure(spread[metric])}"
            for metric, mean in means(figures).items()
        }
    names = list(columns)
    step = len(names) if markdown else LEARNERS_A_TABLE
    for start in range(0, len(names), step):
        shown = names[start : start + step]
        rows = [
            [title, *(columns[name][row] for name in shown)] for row, title in ROW_TITLES.items()
        ]
        tables.show_table(["metric", *shown], rows, markdown)

"""`textcat reproduce`."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from textcat.cli import compare_tables, options
from textcat.cli.terminal import note, print_json, progress_bar, say
from textcat.learners.catalog import LEARNERS

if TYPE_CHECKING:
    from textcat.jobs.reproduce.tables import ResultTables

IN_THE_PAPER = ("bpmll", "boostexter", "adtboost", "ranksvm", "basicbp")
HEADINGS = {
    "hamming_loss": "hamming",
    "one_error": "one-err",
    "coverage": "coverage",
    "ranking_loss": "rank-loss",
    "average_precision": "avg-prec",
}

Experiment = Annotated[
    Literal["yeast", "reuters"], Argument(metavar="yeast|reuters", help="Which experiment.")
]
Data = Annotated[Path, Argument(metavar="PATH", help="Mulan's yeast.arff, or Reuters-21578.")]
Learners = Annotated[
    str,
    Option(
        metavar="A,B,...",
        help="Those of train; all for the paper's five; default for textcat's own model.",
    ),
]
AsWritten = Annotated[
    bool, Option("--literal", help="Follow the paper to the letter: raw counts, 1% shrink.")
]
Full = Annotated[
    bool, Option("--full", help="Run basicbp at the paper's settings too, however slowly.")
]
PlotFolder = Annotated[
    Path | None,
    Option("--plots", metavar="DIR", help="Also draw BP-MLL's epoch curves and restart study."),
]
RestartCount = Annotated[int, Option(min=2, metavar="N", help="Networks in the restart study.")]


def reproduce(
    experiment: Experiment,
    path: Data,
    learners: Learners = "bpmll",
    literal: AsWritten = False,
    full: Full = False,
    plot_folder: PlotFolder = None,
    restarts: RestartCount = 200,
    seed: options.Seed = 0,
    as_json: options.AsJson = False,
    markdown: options.AsMarkdown = False,
    jobs: options.Jobs = None,
) -> None:
    """Rerun the BP-MLL paper's tables, beside the published ones.

    \b
    Examples:
      textcat reproduce reuters reuters/
      textcat reproduce reuters reuters/ --learners all,default --markdown
      textcat reproduce yeast yeast.arff --literal --plots plots/
    """
    options.check_one_format(as_json, markdown)
    names = options.learner_names(learners, [*LEARNERS, "default"], IN_THE_PAPER)

    from textcat.jobs.reproduce.experiments import Reproduction
    from textcat.jobs.reproduce.plots import Plots
    from textcat.jobs.reproduce.studies import epoch_curves, restart_study
    from textcat.jobs.reproduce.tables import reproduce_tables
    from textcat.loops import announced

    reproduction = Reproduction(experiment, seed, literal, full)
    plots = Plots(plot_folder) if plot_folder else None
    with progress_bar() as progress, announced(note):
        datasets = reproduction.datasets(path, progress)
        tables = reproduce_tables(reproduction, datasets, names, jobs, progress)
    if as_json:
        for row in tables.rows:
            print_json(row.as_json())
        for line in tables.notes:
            note(line)
    else:
        show_tables(tables, markdown)

    if plots:
        (name, dataset), settings = next(iter(datasets.items())), reproduction.settings("bpmll")
        with progress_bar() as progress:
            curves = epoch_curves(dataset, settings, jobs, progress)
            study = restart_study(dataset, settings, restarts, jobs, progress)
        for picture in (plots.draw_curves(name, curves), plots.draw_restarts(name, study)):
            note(f"Wrote {picture}, with its numbers in {picture.stem}.csv")


def show_tables(tables: ResultTables, markdown: bool) -> None:
    from textcat.jobs.cross_validation import means

    lines = []
    for row in tables.rows + (tables.mean_rows() if tables.has_several_sets else []):
        if row.published:
            lines.append([row.dataset, row.learner, "published", *cells(row.published)])
        source = "reduced" if row.reduced else "measured"
        lines.append([row.dataset, row.learner, source, *cells(means(row.figures))])
    compare_tables.show_table(["set", "learner", "source", *HEADINGS.values()], lines, markdown, 3)

    measured = tables.measured_comparison()
    if len(measured.figures) > 1:
        over = "the sets" if tables.has_several_sets else "the folds"
        compare_tables.show_tests(measured.tests, over, markdown)
    orders = [
        f"{source} order: {compare_tables.order_text(comparison.order)}"
        for source, comparison in (
            ("Measured", measured),
            ("Published", tables.published_comparison()),
        )
        if len(comparison.figures) > 1
    ]
    for line in orders + tables.notes:
        say(f"- {line}" if markdown else line)


def cells(figures: Mapping[str, float]) -> list[str]:
    return [compare_tables.figure(figures[name]) if name in figures else "-" for name in HEADINGS]

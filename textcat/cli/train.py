"""`textcat train`."""

import time
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from textcat.cli import options
from textcat.cli.quality import print_held_out
from textcat.cli.reading import Corpora, read_aloud, with_read_options
from textcat.cli.terminal import note, progress_bar, say
from textcat.corpus.options import ReadOptions
from textcat.errors import CorpusError
from textcat.learners.catalog import LEARNERS

Optimize = Annotated[
    Literal["micro", "macro"] | None,
    Option(
        metavar="micro|macro",
        case_sensitive=False,
        help="The F1 that thresholds aim at; macro favours rare topics.",
        show_default="micro",
    ),
]
Encoder = Annotated[
    str | None,
    Option(metavar="NAME|FOLDER", help="Add a pretrained encoder's vectors: better, and slower."),
]
LabelDescriptions = Annotated[
    Path | None, Option(metavar="FILE", help="A table of what each label means, for --encoder.")
]

Tuning = partial(Option, metavar="N", rich_help_panel="Changing the preset (seldom needed)")
Learner = Annotated[str | None, Tuning(metavar="NAME", help=f"One of {', '.join(LEARNERS)}.")]
Ensemble = Annotated[int | None, Tuning(min=1, help="Train N networks where there would be one.")]
Trials = Annotated[int | None, Tuning(min=0, help="Try up to N changes to the settings.")]
Stoplist = Annotated[
    str | None, Tuning(metavar="NAME|FILE", help="Words to leave out: auto, smart, none or a file.")
]
Weighting = Annotated[
    Literal["counts", "tfidf"] | None,
    Tuning(metavar="tfidf|counts", case_sensitive=False, help="How words are weighed."),
]
MinDf = Annotated[int | None, Tuning(min=1, help="Keep features found in N or more documents.")]
KeepTop = Annotated[
    float | None, Tuning(help="Keep the N commonest features; below 1, that share of them.")
]


@with_read_options
def train(
    corpora: Corpora,
    *,
    model: options.ModelPath = options.DEFAULT_MODEL,
    preset: options.Preset = "default",
    optimize: Optimize = None,
    encoder: Encoder = None,
    label_descriptions: LabelDescriptions = None,
    seed: options.Seed = 0,
    reading: ReadOptions,
    learner: Learner = None,
    ensemble: Ensemble = None,
    trials: Trials = None,
    stoplist: Stoplist = None,
    weighting: Weighting = None,
    min_df: MinDf = None,
    keep_top: KeepTop = None,
    jobs: options.Jobs = None,
) -> None:
    """Train a model, save it, and show how well it does.

    \b
    Examples:
      textcat train reuters/
      textcat train tickets.xlsx -m tickets.textcat
      textcat train tickets.xlsx corrections.xlsx
      textcat train tickets.csv --preset best --encoder Xenova/all-MiniLM-L6-v2
      textcat train reuters/ --subset apte90 --preset paper
    """
    started = time.perf_counter()
    from textcat.compiling import announced
    from textcat.jobs.train import TrainJob

    job = TrainJob(
        model,
        preset,
        learner=learner and learner.lower(),
        ensemble=ensemble,
        optimize=optimize,
        seed=seed,
        stoplist=stoplist,
        weighting=weighting,
        min_df=min_df,
        keep_top=keep_top,
        encoder=encoder,
        label_descriptions=label_descriptions,
        trials=trials,
    )
    corpus = read_aloud(corpora, reading)
    for line in job.read_descriptions(corpus):
        note(line)
    with progress_bar() as progress, announced(note):
        try:
            trained = job.run(corpus, jobs, progress)
        except CorpusError as error:
            raise CorpusError(f"{', '.join(map(str, corpora))}: {error}") from error
    seconds, megabytes = time.perf_counter() - started, model.stat().st_size / 1e6
    documents = trained.about["corpus"]["documents"]
    say(f"Learned {len(trained.labels):,} topics from {documents:,} documents.")
    say(f"Saved {model} ({megabytes:.1f} MB) after {seconds:.1f} s.")
    print_held_out(trained.about["held_out"])

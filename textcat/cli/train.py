"""`textcat train`."""

import time
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from textcat.cli import options
from textcat.cli.quality import print_held_out
from textcat.cli.reading import with_read_options
from textcat.cli.terminal import note, progress_bar, say
from textcat.corpus.options import ReadOptions
from textcat.corpus.wording import counted
from textcat.errors import OptionError
from textcat.learners.catalog import LEARNERS

Corpora = Annotated[
    list[Path] | None,
    Argument(metavar="CORPUS...", help="Tables, folders or Reuters files."),
]
Optimize = Annotated[
    Literal["micro", "macro"] | None,
    Option(
        metavar="micro|macro",
        case_sensitive=False,
        help="The F1 that thresholds aim at; macro favours rare topics.",
        show_default="micro",
    ),
]
Language = Annotated[
    str | None, Option(metavar="CODE", help="The language in which to show topics' names, as de.")
]
Unlabelled = Annotated[
    list[Path] | None,
    Option(metavar="PATH", help="More documents to learn from; repeatable."),
]
ENGLISH_ENCODER = "Xenova/all-MiniLM-L6-v2"
Teacher = Annotated[
    str | None,
    Option(
        metavar="NAME|FOLDER",
        help="A pretrained encoder that labels the unlabelled documents, in training only.",
    ),
]
Encoder = Annotated[
    str | None,
    Option(metavar="NAME|FOLDER", help="Keep such an encoder in the model: better, and slower."),
]
# With fewer documents than this for each topic, a teacher gains several points.
FEW_DOCUMENTS = 30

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
    corpora: Corpora = None,
    *,
    model: options.ModelPath = options.DEFAULT_MODEL,
    topics: options.Topics = None,
    language: Language = None,
    unlabelled: Unlabelled = None,
    teacher: Teacher = None,
    preset: options.Preset = "default",
    optimize: Optimize = None,
    encoder: Encoder = None,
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
      textcat train tickets.csv --unlabelled inbox/ --teacher NAME
      textcat train inbox.csv --topics topics.txt --teacher NAME
      textcat train reuters/ --subset apte90 --preset paper

    \b
    Encoders, for --teacher and --encoder:
      English  Xenova/all-MiniLM-L6-v2
      others   sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    """
    started = time.perf_counter()
    from textcat.jobs.train import TrainJob, choose_settings
    from textcat.loops import announced

    if not (corpora or topics):
        raise OptionError("name a corpus, such as `textcat train tickets.csv`, or give --topics")
    settings = choose_settings(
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
        teacher=teacher,
        trials=trials,
    )
    with progress_bar() as progress, announced(note):
        job = TrainJob(model, settings, topics, language, unlabelled or (), note, progress)
        trained = job.run(corpora or (), reading, jobs)
    seconds, megabytes = time.perf_counter() - started, model.stat().st_size / 1e6
    about, count = trained.about, len(trained.labels)
    documents, measured = about["corpus"]["documents"], trained.is_measured
    source = counted(documents, "document") if measured else "their names"
    say(f"Learned {count:,} topics from {source}.")
    print_pool(about.get("pool"), measured)
    say(f"Saved {model} ({megabytes:.1f} MB) after {seconds:.1f} s.")
    if measured or about["held_out"]:
        print_held_out(about["held_out"])
    else:
        say("Its answers are all marked for review, until people's labels can measure it.")
    if teacher and not about.get("pool"):
        note("The teacher had too few unlabelled documents to label; add some with --unlabelled.")
    elif (
        documents < FEW_DOCUMENTS * count
        and count < 1000
        and settings.features.names
        and trained.reads_text
        and not (teacher or encoder)
    ):
        note(
            f"With few labels, try --unlabelled PATH and --teacher {ENGLISH_ENCODER} (for English)."
        )


def print_pool(pool: dict[str, Any] | None, measured: bool) -> None:
    if not pool or not (pool["documents"] or measured):
        return
    unlabelled = counted(pool["documents"], "unlabelled document")
    if pool["used"]:
        without = f"; micro-F1 was {pool['micro_f1_without']:.4f} without" if measured else ""
        say(f"It also learned from {unlabelled}{without}.")
    elif "micro_f1_without" in pool:
        say(f"Left out {unlabelled}, which did not help on held-out documents.")
    if pool.get("unfamiliar"):
        say(f"Left out {counted(pool['unfamiliar'], 'unlabelled document')} unlike the labelled.")

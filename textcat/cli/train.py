"""`textcat train`."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from textcat.cli import options
from textcat.cli.corpus_options import with_read_options
from textcat.cli.quality import print_held_out
from textcat.cli.reading import Corpora, read_aloud
from textcat.cli.terminal import note, progress_bar, say
from textcat.corpus.options import ReadOptions
from textcat.errors import CorpusError
from textcat.learners.catalog import LEARNERS

Learner = Annotated[
    str | None, Option(metavar="NAME", help=f"One of {', '.join(LEARNERS)} [default: bpmll].")
]
Ensemble = Annotated[int | None, Option(min=1, metavar="N", help="Average N times the networks.")]
Optimize = Annotated[
    Literal["micro", "macro"] | None,
    Option(help="The F1 that thresholds aim at; macro favours rare topics [default: micro]."),
]
Stoplist = Annotated[
    str | None, Option(metavar="auto|smart|none|FILE", help="Words to leave out [default: auto].")
]
Weighting = Annotated[
    Literal["counts", "tfidf"] | None, Option(help="How words are weighed [default: tfidf].")
]
MinDf = Annotated[
    int | None, Option(min=1, metavar="N", help="Keep features found in N or more documents.")
]
KeepTop = Annotated[
    float | None,
    Option(metavar="N", help="Keep the N commonest features; below 1, that share of them."),
]
Encoder = Annotated[
    str | None,
    Option(metavar="NAME|FOLDER", help="Add a pretrained encoder's vectors: better, and slower."),
]
LabelDescriptions = Annotated[
    Path | None, Option(metavar="FILE", help="A table of what each label means, for --encoder.")
]
Trials = Annotated[
    int | None, Option(min=0, metavar="N", help="Other settings to try; --preset best sets this.")
]


@with_read_options
def train(
    corpora: Corpora,
    *,
    model: options.ModelPath = options.DEFAULT_MODEL,
    preset: options.Preset = "default",
    learner: Learner = None,
    ensemble: Ensemble = None,
    optimize: Optimize = None,
    seed: options.Seed = 0,
    stoplist: Stoplist = None,
    weighting: Weighting = None,
    min_df: MinDf = None,
    keep_top: KeepTop = None,
    encoder: Encoder = None,
    label_descriptions: LabelDescriptions = None,
    trials: Trials = None,
    reading: ReadOptions,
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
    from textcat.features.inputs import inputs_of
    from textcat.model.file import check_destination, save_model
    from textcat.training.settings import choose_settings
    from textcat.training.train import train_model

    settings = choose_settings(
        preset,
        learner=learner,
        ensemble=ensemble,
        optimize=optimize,
        seed=seed,
        stoplist=stoplist,
        weighting=weighting,
        min_df=min_df,
        keep_top=keep_top,
        encoder=encoder,
        label_descriptions={} if label_descriptions else None,
        trials=trials,
    )
    check_destination(model)
    corpus = read_aloud(corpora, reading)
    training, test = corpus.training_part(), corpus.test_part()
    if label_descriptions:
        from textcat.corpus.descriptions import read_descriptions

        described = read_descriptions(label_descriptions, corpus.label_names)
        note(f"{label_descriptions} describes {len(described)} of {len(corpus.label_names)} labels")
        settings = replace(
            settings, features=replace(settings.features, label_descriptions=described)
        )
    with progress_bar() as progress, announced(note):
        try:
            trained = train_model(
                inputs_of(training),
                training.labels,
                settings,
                test=(inputs_of(test), test.labels) if test else None,
                jobs=jobs,
                progress=progress,
            )
        except CorpusError as error:
            raise CorpusError(f"{', '.join(map(str, corpora))}: {error}") from error
    save_model(trained, model)
    seconds, megabytes = time.perf_counter() - started, model.stat().st_size / 1e6
    say(f"Learned {len(trained.labels):,} topics from {len(training):,} documents.")
    say(f"Saved {model} ({megabytes:.1f} MB) after {seconds:.1f} s.")
    print_held_out(trained.about["held_out"])

"""Measure accuracy on real corpora, and print Markdown tables.

`scores` is the test sets' figures, `parts` what each part of the default model contributes, and
`curve` F1 against the number of training documents. `parts`, and any table with --dev, trains on
three quarters of the training documents and tests on the rest, so the test sets stay unseen.
"""

import argparse
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from textcat import ReadOptions, read_corpus
from textcat.corpus.corpus import Corpus
from textcat.model import evaluate
from textcat.model.evaluate import Graded
from textcat.training.settings import Settings, choose_settings
from textcat.training.train import train_model

CORPORA = ("reuters", "goemotions", "cooking", "banking")
CURVE_SIZES = (50, 100, 200, 500, 1000, 3000)

# What is left out, as changes to the groups of settings.
PARTS = {
    "nothing": {},
    "stems": {"features": {"stems": False}},
    "word pairs": {"features": {"pairs": 0}},
    "lead words, n-grams": {"features": {"lead": 0, "grams": 0}},
    "choosing the stop-list (always SMART)": {"features": {"stoplist": "smart"}},
    "rare labels' margin": {"learner": {"network": {"margin": 0}}},
    "SVM": {"learner": {"svm": None}},
    "its term weights": {"learner": {"svm": {"term_weights": 0, "cost": 0.6}}},
    "label names": {"learner": {"reranker": {"label_names": False}}},
    "co-occurrence": {"learner": {"reranker": {"co_occurrence": False}}},
    "reranker's hidden layer": {"learner": {"reranker": {"hidden": 0}}},
    "label corrections": {"learner": {"reranker": {"corrections": False}}},
    "thresholds by label": {"learner": {"reranker": {"macro_weight": 0}}},
}


class Scores(NamedTuple):
    micro: float
    macro: float
    calibration: float
    estimate: float


def read_split(data: Path, name: str, dev: bool) -> tuple[Corpus, Corpus]:
    if name == "reuters":
        corpus = read_corpus(data / name, options=ReadOptions(subset="apte90"))
        train, test = corpus.training_part(), corpus.test_part()
    elif name == "banking":
        folds = [data / f"nlupp/banking/fold{fold}.json" for fold in range(20)]
        options = ReadOptions(blank_labels="none")
        train, test = (read_corpus(*some, options=options) for some in (folds[:4], folds[4:]))
    elif name == "cooking":
        train, test = (read_corpus(data / f"cooking/cooking.{end}") for end in ("train", "valid"))
    else:
        names = (data / name / "labels.txt").read_text().split()
        train, test = (
            replace(part, labels=[[names[int(label)] for label in some] for some in part.labels])
            for part in (read_corpus(data / name / f"{side}.tsv") for side in ("train", "test"))
        )
    if dev:
        kept = len(train) * 3 // 4
        return train.take(range(kept)), train.take(range(kept, len(train)))
    return train, test


def measure(train: Corpus, test: Corpus, settings: Settings) -> Scores:
    """Calibration error is over ten bins of all the pairs that score above 0.05."""
    model = train_model(train.texts, train.labels, settings)
    gaps, pairs = np.zeros((2, 10))

    def watch(block: Graded) -> None:
        likely = block.scores > 0.05
        bins = np.minimum(10 * block.scores[likely], 9).astype(int)
        gaps[:] += np.bincount(bins, block.scores[likely] - block.targets[likely], 10)
        pairs[:] += np.bincount(bins, minlength=10)

    overall = evaluate.measure(model, test.texts, test.labels, watch=watch).overall()
    estimate = model.about["held_out"]["micro_f1"]
    micro, macro = 100 * overall["micro_f1"], 100 * overall["macro_f1"]
    return Scores(micro, macro, abs(gaps).sum() / pairs.sum(), 100 * estimate)


def mean_of_seeds(train: Corpus, test: Corpus, settings: Settings, seeds: int) -> Scores:
    runs = [measure(train, test, replace(settings, seed=seed)) for seed in range(seeds)]
    return Scores(*np.mean(runs, axis=0))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(first: str, others: Sequence[str]) -> None:
    print_row(first, *others)
    print_row("---", *["--:"] * len(others))


def scores(splits: dict[str, tuple[Corpus, Corpus]], settings: Settings, seeds: int) -> None:
    print_header("Corpus", ["Micro-F1", "Macro-F1", "Calibration error", "Printed estimate"])
    for name, split in splits.items():
        micro, macro, calibration, estimate = mean_of_seeds(*split, settings, seeds)
        print_row(name, f"{micro:.2f}", f"{macro:.1f}", f"{calibration:.3f}", f"{estimate:.1f}")


def changed(settings: object, changes: object) -> object:
    if not isinstance(changes, dict):
        return changes
    return replace(settings, **{k: changed(getattr(settings, k), to) for k, to in changes.items()})


def parts(splits: dict[str, tuple[Corpus, Corpus]], settings: Settings, seeds: int) -> None:
    print_header("Left out", list(splits))
    whole: list[Scores] = []
    for part, groups in PARTS.items():
        less = changed(settings, groups)
        found = [mean_of_seeds(*split, less, seeds) for split in splits.values()]
        cells: Iterable[str] = (
            f"{ours.micro - base.micro:+.1f} / {ours.macro - base.macro:+.1f}"
            for ours, base in zip(found, whole, strict=True)
        )
        print_row(part, *(cells if whole else (f"{s.micro:.1f} / {s.macro:.1f}" for s in found)))
        whole = whole or found


def curve(splits: dict[str, tuple[Corpus, Corpus]], settings: Settings, seeds: int) -> None:
    print_header("Documents", list(splits))
    for size in CURVE_SIZES:
        cells = []
        for train, test in splits.values():
            orders = (np.random.default_rng(seed).permutation(len(train)) for seed in range(seeds))
            samples = [train.take(order[:size]) for order in orders if size < len(train)]
            found = [measure(sample, test, settings).micro for sample in samples]
            cells.append(f"{np.mean(found):.1f}" if found else "")
        print_row(f"{size:,}", *cells)
    print_row("all", *(f"{measure(*split, settings).micro:.1f}" for split in splits.values()))


def remember_vectors() -> None:
    """The tables train many times on the same texts, and encoding them is most of the work."""
    from textcat.features.encoder.encoder import Encoder

    encode, vectors = Encoder.encode, {}

    def remembering(self: Encoder, texts: Sequence[str], *rest: object, **named: object) -> object:
        if new := [text for text in texts if text not in vectors]:
            vectors.update(zip(new, encode(self, new, *rest, **named), strict=True))
        return np.array([vectors[text] for text in texts])

    Encoder.encode = remembering


def main() -> None:
    tables = {table.__name__: table for table in (scores, parts, curve)}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.quality", description=__doc__)
    parser.add_argument("table", choices=tables)
    parser.add_argument("data", type=Path, help="the folder of real corpora")
    parser.add_argument("--corpus", choices=CORPORA, action="append", help="repeatable")
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--optimize")
    parser.add_argument("--encoder")
    given = parser.parse_args()
    if given.encoder:
        remember_vectors()
    dev = given.dev or given.table == "parts"
    splits = {name: read_split(given.data, name, dev) for name in given.corpus or CORPORA}
    settings = choose_settings(given.preset, optimize=given.optimize, encoder=given.encoder)
    tables[given.table](splits, settings, given.seeds)


if __name__ == "__main__":
    main()

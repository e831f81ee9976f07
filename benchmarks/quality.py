"""Measure accuracy on real corpora, and print Markdown tables.

`scores` is the test sets' figures, `svm` a tuned linear SVM's, `few` those with few labels or none,
`long` those on joined stories, `parts` what each part of the default model contributes, and `curve`
F1 against the number of training documents. `parts`, and any table with --dev, trains on three
quarters of the training documents and tests on the rest, so the test sets stay unseen.
"""

import argparse
import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.peers.tuned_svm import tuned_svm
from benchmarks.scoring import micro_f1
from textcat import ReadOptions, read_corpus
from textcat.corpus.corpus import Corpus
from textcat.corpus.topic_files import read_topics
from textcat.model import evaluate
from textcat.model.evaluate import Graded
from textcat.training.settings import Settings, choose_settings
from textcat.training.train import train_model

ENGLISH = ("reuters", "goemotions", "cooking", "banking")
EMOTIONS = tuple(f"emotions-{name}" for name in ("russian", "german", "hindi", "chinese"))
CORPORA = (*ENGLISH, "banking77", "clinc", "hallmarks", "thai", *EMOTIONS)
FEW_LABELS = {"clinc": 750, "banking77": 400, "cooking": 500, "goemotions": 1000, "thai": 500}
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
    ok: float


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
    elif name != "goemotions":
        train, test = (read_corpus(data / name / f"{end}.jsonl.gz") for end in ("train", "test"))
        order = list(range(len(train)))
        random.Random(0).shuffle(order)  # some sets come sorted by label
        train = train.take(order)
        if (data / name / "topics.csv").exists():
            train = replace(train, topics=read_topics(data / name / "topics.csv"))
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
    ok = 100 * np.mean([result.status == "ok" for result in model.classify(test.texts)])
    return Scores(micro, macro, abs(gaps).sum() / pairs.sum(), 100 * estimate, ok)


def mean_of_seeds(train: Corpus, test: Corpus, settings: Settings, seeds: int) -> Scores:
    runs = [measure(train, test, replace(settings, seed=seed)) for seed in range(seeds)]
    return Scores(*np.mean(runs, axis=0))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(first: str, others: Sequence[str]) -> None:
    print_row(first, *others)
    print_row("---", *["--:"] * len(others))


def scores(splits: dict[str, tuple[Corpus, Corpus]], settings: Settings, seeds: int) -> None:
    print_header("Corpus", ["Micro-F1", "Macro-F1", "Calibration error", "Printed estimate", "ok"])
    for name, split in splits.items():
        micro, macro, calibration, estimate, ok = mean_of_seeds(*split, settings, seeds)
        print_row(
            name,
            f"{micro:.2f}",
            f"{macro:.1f}",
            f"{calibration:.3f}",
            f"{estimate:.1f}",
            f"{ok:.1f}",
        )


def svm(splits: dict[str, tuple[Corpus, Corpus]], settings: Settings, seeds: int) -> None:
    print_header("Corpus", ["Micro-F1", "Macro-F1"])
    for name, (train, test) in splits.items():
        print_row(name, *(f"{100 * f1:.1f}" for f1 in tuned_svm(train, test)))


def few(splits: dict[str, tuple[Corpus, Corpus]], settings: Settings, seeds: int) -> None:
    """The first rows keep their labels. With none, the figure is the best suggestion's accuracy."""
    print_header("Corpus", ["Labelled", "Alone", "With the rest", "Its estimate", "Names only"])
    for name, (train, test) in splits.items():
        count, texts, runs = FEW_LABELS[name], list(train.texts), []
        for own in (replace(settings, seed=seed) for seed in range(seeds)):
            models = [
                train_model(texts[:count], train.labels[:count], own, unlabelled=pool)
                for pool in ((), texts[count:])
            ]
            run = [
                evaluate.measure(one, test.texts, test.labels).overall()["micro_f1"]
                for one in models
            ]
            run.append(models[1].about["held_out"]["micro_f1"])
            if train.topics:
                named = train_model([], [], own, topics=train.topics, unlabelled=texts)
                best = [[it.label for it in one.topics[:1]] for one in named.classify(test.texts)]
                run.append(
                    np.mean([[*true] == it for true, it in zip(test.labels, best, strict=True)])
                )
            runs.append(run)
        print_row(name, count, *(f"{100 * figure:.1f}" for figure in np.mean(runs, axis=0)))


def long(splits: dict[str, tuple[Corpus, Corpus]], settings: Settings, seeds: int) -> None:
    """The test documents, shuffled and joined; by twenties, only those with one label."""
    print_header("Joined", ["Between them", "Micro-F1", "Precision"])
    [(train, test)], figures = splits.values(), {}
    for seed in range(seeds):
        model = train_model(train.texts, train.labels, replace(settings, seed=seed))
        for count, gap in ((5, "\n\n"), (5, "\n"), (20, "\n\n"), (20, "\n")):
            order = [n for n, own in enumerate(test.labels) if count == 5 or len(own) == 1]
            random.Random(seed).shuffle(order)
            groups = [order[first : first + count] for first in range(0, len(order) - count, count)]
            true = [{label for n in group for label in test.labels[n]} for group in groups]
            results = model.classify([gap.join(test.texts[n] for n in group) for group in groups])
            right = [it in own for one, own in zip(results, true, strict=True) for it in one.labels]
            f1 = micro_f1(true, [result.labels for result in results])
            figures.setdefault((count, gap), []).append((f1, np.mean(right)))
    for (count, gap), runs in figures.items():
        print_row(count, repr(gap), *(f"{100 * figure:.1f}" for figure in np.mean(runs, axis=0)))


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


def main() -> None:
    tables = {table.__name__: table for table in (scores, svm, few, long, parts, curve)}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.quality", description=__doc__)
    parser.add_argument("table", choices=tables)
    parser.add_argument("data", type=Path, help="the folder of real corpora")
    parser.add_argument("--corpus", choices=CORPORA, action="append", help="repeatable")
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--optimize")
    parser.add_argument("--encoder")
    parser.add_argument("--teacher")
    given = parser.parse_args()
    dev = given.dev or given.table == "parts"
    usual = {"few": FEW_LABELS, "long": ["reuters"], "parts": ENGLISH, "curve": ENGLISH}
    names = given.corpus or usual.get(given.table, CORPORA)
    splits = {name: read_split(given.data, name, dev) for name in names}
    settings = choose_settings(
        given.preset, optimize=given.optimize, encoder=given.encoder, teacher=given.teacher
    )
    tables[given.table](splits, settings, given.seeds)


if __name__ == "__main__":
    main()

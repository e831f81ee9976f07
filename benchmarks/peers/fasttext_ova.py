"""fastText, one-vs-all: `train MODEL TRAIN TEST [SHAPE]`, `label MODEL IN OUT`,
`classify MODEL IN TEST`, `one_by_one MODEL IN TEST`. The cut is the best one for the test set.
"""

import os
import string
import sys
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import fasttext
import orjson

from benchmarks.scoring import best_cut, micro_f1, read_rows, tell, time_call

PREFIX = "__label__"
SETTINGS = {"loss": "ova", "epoch": 50, "lr": 1.0, "minCount": 2}
# The quickest that keeps its F1; the same for short texts, where that rate diverges; and one for
# scripts without spaces, with a character for a word.
SHAPES = {"lean": {"dim": 50}, "short": {"dim": 50, "lr": 0.5}}
SHAPES["characters"] = SHAPES["short"] | {"wordNgrams": 3, "bucket": 200_000}
SEPARATORS = (string.punctuation + string.whitespace).encode()
CLEANING = bytes.maketrans(SEPARATORS + b"123456789", b" " * len(SEPARATORS) + b"0" * 9)
BATCH = 1000


def clean(text: str) -> str:
    return text.lower().encode().translate(CLEANING).decode()


def cleaner(folder: str) -> Callable[[str], str]:
    spaced = Path(folder, "shape").read_text() == "characters"
    return (lambda text: " ".join(clean(text))) if spaced else clean


def train(folder: str, training: str, test: str, shape: str = "lean") -> None:
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "shape").write_text(shape)
    lines, clean = Path(folder, "train.txt"), cleaner(folder)
    with lines.open("w", encoding="utf-8") as file:
        for text, labels in zip(*read_rows(training), strict=True):
            print(*(PREFIX + label for label in labels), clean(text), file=file)
    threads = len(os.sched_getaffinity(0))
    settings = SETTINGS | SHAPES[shape]
    model = fasttext.train_supervised(str(lines), thread=threads, verbose=0, **settings)
    model.save_model(f"{folder}/model.bin")
    texts, truth = read_rows(test)
    # Under NumPy 2, the binding's own predict repeats the top score for every label.
    answers = [model.f.predict(clean(text) + "\n", -1, 0.02, "strict") for text in texts]
    scored = [[(name.removeprefix(PREFIX), score) for score, name in some] for some in answers]
    f1, cut = best_cut(truth, scored)
    # fastText adds 1e-5 to the scores that it reports, but not to those that it cuts.
    Path(folder, "cut").write_text(str(cut - 2e-5))
    tell(f1=f1)


def load(folder: str) -> tuple[Any, float]:
    return fasttext.load_model(f"{folder}/model.bin"), float(Path(folder, "cut").read_text())


def plain(names: list[str]) -> list[str]:
    return [name.removeprefix(PREFIX) for name in names]


def documents(source: Path) -> Iterator[dict[str, Any]]:
    if source.is_dir():
        for name in sorted(os.listdir(source)):  # noqa: PTH208  # quicker than pathlib
            with open(f"{source}/{name}", "rb") as file:  # noqa: PTH123
                yield {"id": name, "text": file.read().decode()}
    else:
        with source.open("rb") as file:
            yield from map(orjson.loads, file)


def label(folder: str, source: str, target: str) -> None:
    """Writes ids and labels only: batch prediction is the quick way, and its scores are wrong."""
    (model, cut), rows, clean = load(folder), documents(Path(source)), cleaner(folder)
    with Path(target).open("wb") as file:
        while batch := list(islice(rows, BATCH)):
            found, _ = model.predict([clean(row["text"]) for row in batch], k=-1, threshold=cut)
            for row, names in zip(batch, found, strict=True):
                file.write(orjson.dumps({"id": row["id"], "labels": plain(names)}) + b"\n")


def classify(folder: str, rows: str, test: str) -> None:
    """Times `predict` alone on the first half of the rows, after a warm-up on the second."""
    model, cut = load(folder)
    texts, truth = list(map(clean, read_rows(rows)[0])), read_rows(test)[1]
    half = len(texts) // 2
    timed, other = texts[:half], texts[half:]
    (found, _), figures = time_call(
        lambda: model.predict(timed, k=-1, threshold=cut),
        lambda: model.predict(other, k=-1, threshold=cut),
    )
    tell(**figures, f1=micro_f1(truth[:half], list(map(plain, found[: len(truth)]))))


def one_by_one(folder: str, rows: str, test: str) -> None:
    (model, cut), texts = load(folder), read_rows(rows)[0]

    def each(some: list[str]) -> list[object]:
        return [model.predict([clean(text)], k=-1, threshold=cut) for text in some]

    half = len(texts) // 2
    tell(**time_call(lambda: each(texts[:half]), lambda: each(texts[half:]))[1])


if __name__ == "__main__":
    {step.__name__: step for step in (train, label, classify, one_by_one)}[sys.argv[1]](
        *sys.argv[2:]
    )

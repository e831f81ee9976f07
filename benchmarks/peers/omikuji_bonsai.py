"""Omikuji's Bonsai trees on TF-IDF words, as Annif configures them: `train MODEL TRAIN`,
`label MODEL IN OUT`.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import joblib
import omikuji
import orjson
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.scoring import read_rows

CORES = len(os.sched_getaffinity(0))


def cells(rows: Any, number: int) -> list[tuple[int, float]]:
    part = slice(rows.indptr[number], rows.indptr[number + 1])
    return list(zip(rows.indices[part].tolist(), rows.data[part].tolist(), strict=True))


def train(folder: str, training: str) -> None:
    Path(folder).mkdir(exist_ok=True)
    texts, labels = read_rows(training)
    vectorizer, names = TfidfVectorizer(min_df=2), sorted({name for own in labels for name in own})
    rows, numbers = vectorizer.fit_transform(texts), {name: n for n, name in enumerate(names)}
    rows.sort_indices()
    with Path(folder, "train.txt").open("w") as file:
        print(*rows.shape, len(names), file=file)
        for number, own in enumerate(labels):
            features = (f"{column}:{value:.4f}" for column, value in cells(rows, number))
            print(",".join(str(numbers[name]) for name in own), *features, file=file)
    settings = omikuji.Model.default_hyper_param()
    settings.cluster_balanced, settings.cluster_k, settings.max_depth = False, 100, 3
    model = omikuji.Model.train_on_data(f"{folder}/train.txt", settings, n_threads=CORES)
    Path(folder, "train.txt").unlink()
    model.save(f"{folder}/trees")
    joblib.dump((vectorizer, names), f"{folder}/words")


def label(folder: str, source: str, target: str) -> None:
    """Writes the best 20 topics, on as many threads as there are cores."""
    (vectorizer, names), model = (
        joblib.load(f"{folder}/words"),
        omikuji.Model.load(f"{folder}/trees"),
    )
    rows = vectorizer.transform(read_rows(source)[0])

    def line(number: int) -> bytes:
        found = model.predict(cells(rows, number), top_k=20)
        topics = [{"label": names[label], "score": score} for label, score in found]
        return orjson.dumps({"topics": topics}) + b"\n"

    with ThreadPoolExecutor(CORES) as pool:
        Path(target).write_bytes(b"".join(pool.map(line, range(rows.shape[0]))))


if __name__ == "__main__":
    {"train": train, "label": label}[sys.argv[1]](*sys.argv[2:])

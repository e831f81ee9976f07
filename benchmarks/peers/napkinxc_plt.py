"""napkinXC's probabilistic label tree on TF-IDF: `MODEL TRAIN TEST COST`.

The cut is the best one for the test set.
"""

import os
import sys

import joblib
import numpy as np
from napkinxc.models import PLT
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.scoring import best_cut, read_rows, tell


def train(folder: str, training: str, test: str, cost: str) -> None:
    texts, labels = read_rows(training)
    names = sorted({name for some in labels for name in some})
    numbers = {name: number for number, name in enumerate(names)}
    vectorizer = TfidfVectorizer(sublinear_tf=True, min_df=2, dtype=np.float32)
    model = PLT(folder, liblinear_c=float(cost), threads=len(os.sched_getaffinity(0)), seed=1)
    model.fit(vectorizer.fit_transform(texts), [[numbers[n] for n in some] for some in labels])
    joblib.dump((vectorizer, names), f"{folder}/vectorizer")
    texts, truth = read_rows(test)
    answers = model.predict_proba(vectorizer.transform(texts), threshold=0.02)
    scored = [[(names[number], score) for number, score in some] for some in answers]
    tell(f1=best_cut(truth, scored)[0])


if __name__ == "__main__":
    train(*sys.argv[1:])

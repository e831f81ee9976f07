"""TF-IDF and a LinearSVC for each label, with balanced class weights: `MODEL TRAIN TEST JOBS`."""

import sys

import joblib
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from benchmarks.scoring import micro_f1, read_rows, tell


def train(target: str, training: str, test: str, jobs: str) -> None:
    texts, labels = read_rows(training)
    binarizer = MultiLabelBinarizer()
    model = make_pipeline(
        TfidfVectorizer(sublinear_tf=True, min_df=2),
        OneVsRestClassifier(LinearSVC(class_weight="balanced"), n_jobs=int(jobs)),
    )
    model.fit(texts, binarizer.fit_transform(labels))
    joblib.dump((model, binarizer), target)
    texts, truth = read_rows(test)
    tell(f1=micro_f1(truth, binarizer.inverse_transform(model.predict(texts))))


if __name__ == "__main__":
    train(*sys.argv[1:])

"""Time one call into textcat, after a warm-up: `python -m benchmarks.in_process STEP ARG...`."""

import sys

import textcat
from benchmarks.scoring import micro_f1, read_rows, tell, time_call

PAPER_WORDS = 600
WARM_UP = 50  # documents


def classify(model: str, rows: str, test: str) -> None:
    categorizer = textcat.Categorizer.load(model)
    texts, truth = read_rows(rows)[0], read_rows(test)[1]
    # The warm-up is on other texts, so that a cache of words gains only what it would in use.
    half = len(texts) // 2
    timed, other = texts[:half], texts[half:]
    results, figures = time_call(
        lambda: categorizer.classify(timed), lambda: categorizer.classify(other)
    )
    tell(**figures, f1=micro_f1(truth[:half], [result.labels for result in results[: len(truth)]]))


def one_by_one(model: str, rows: str, test: str) -> None:
    categorizer, texts = textcat.Categorizer.load(model), read_rows(rows)[0]

    def each(some: list[str]) -> list[object]:
        return [categorizer.classify([text]) for text in some]

    half = len(texts) // 2
    tell(**time_call(lambda: each(texts[:half]), lambda: each(texts[half : half + WARM_UP]))[1])


def learn(learner: str, corpus: str) -> None:
    """The learner alone, on one core, on the paper's features."""
    from textcat.learners.catalog import make_estimator
    from textcat.parallel import one_blas_thread
    from textcat.training.settings import choose_settings
    from textcat.training.train import fit as fit_model

    data = fit_model(*read_rows(corpus), choose_settings("paper", keep_top=PAPER_WORDS)).data
    rows, truth = data.rows, data.targets

    def fit(count: int) -> None:
        part = slice(0, min(count, len(rows)))
        make_estimator(learner, seed=0).fit(rows.part(part), truth.part(part), jobs=1)

    with one_blas_thread():
        tell(**time_call(lambda: fit(len(rows)), lambda: fit(WARM_UP))[1])


def read(small: str, path: str) -> None:
    tell(**time_call(lambda: textcat.read_corpus(path), lambda: textcat.read_corpus(small))[1])


def extract(module: str, small: str, path: str) -> None:
    """The format's parser, here instead of in a helper process, so that its CPU time is seen."""
    from importlib import import_module
    from pathlib import Path

    parse = import_module("textcat.corpus.extract.formats").KNOWN[module].read
    data, warm_up = Path(path).read_bytes(), Path(small).read_bytes()
    documents, figures = time_call(lambda: list(parse(data)), lambda: list(parse(warm_up)))
    if not documents or not all(document.text for document in documents):
        sys.exit(f"{path} gave no text")
    tell(**figures)


if __name__ == "__main__":
    {step.__name__: step for step in (classify, one_by_one, learn, read, extract)}[sys.argv[1]](
        *sys.argv[2:]
    )

"""The paper's result tables, which are kept in corpora/."""

import csv
from typing import NamedTuple

from textcat.evaluation.metrics import PAPER_METRICS
from textcat.installation import bundled


class Published(NamedTuple):
    documents: dict[str, int]  # in each data set
    figures: dict[tuple[str, str], dict[str, float]]  # by data set and learner


def read_published(experiment: str) -> Published:
    lines = bundled(f"corpora/published-{experiment}.csv").read_text("utf-8").splitlines()
    published = Published({}, {})
    for row in csv.DictReader(line for line in lines if not line.startswith("#")):
        published.documents[row["dataset"]] = int(row["documents"])
        figures = {metric: float(row[metric]) for metric in PAPER_METRICS if row[metric]}
        published.figures[row["dataset"], row["learner"]] = figures
    return published

"""The metrics' names and meanings in plain words, for the report and the terminal."""

from typing import NamedTuple


class Term(NamedTuple):
    title: str
    meaning: str  # at most 48 characters, to fit a terminal's line


HEADLINE = {
    "micro_f1": Term("micro-F1", "precision and recall in one figure; 1 is perfect"),
    "macro_f1": Term("macro-F1", "the same, but a rare topic counts as much as any"),
    "micro_precision": Term("precision", "share of the assigned topics that are right"),
    "micro_recall": Term("recall", "share of the true topics that are found"),
}
HIGHER = {
    "example_f1": Term("example F1", "F1 of the average document"),
    "accuracy": Term("accuracy", "overlap of a document's true and assigned topics"),
    "average_precision": Term("average precision", "how near the top the true topics are ranked"),
    "ndcg_at_20": Term("nDCG@20", "the same, within the 20 best"),
    "precision_at_5": Term("precision@5", "share of the 5 best that are true"),
    "f1_at_5": Term("F1@5", "F1 if the 5 best were always assigned"),
    "hierarchical_f1": Term("hierarchical F1", "micro-F1, with credit for the right parent"),
}
LOWER = {
    "hamming_loss": Term("Hamming loss", "share of all yes-or-no decisions that are wrong"),
    "one_error": Term("one-error", "share of documents whose best topic is wrong"),
    "coverage": Term("coverage", "steps down the ranking to reach every true topic"),
    "ranking_loss": Term("ranking loss", "how often a false topic outranks a true one"),
}
GLOSSARY = HEADLINE | HIGHER | LOWER
DETAILS = {"Higher is better": HIGHER, "Lower is better": LOWER}

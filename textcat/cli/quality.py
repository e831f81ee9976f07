"""Showing metrics to people."""

from typing import Any

from textcat.cli.terminal import print_table, say
from textcat.corpus.wording import counted

METRIC_NAMES = {
    "micro_f1": "micro-F1",
    "macro_f1": "macro-F1",
    "micro_precision": "precision",
    "micro_recall": "recall",
    "example_f1": "example F1",
    "accuracy": "accuracy",
    "hamming_loss": "Hamming loss",
    "one_error": "one-error",
    "coverage": "coverage",
    "ranking_loss": "ranking loss",
    "average_precision": "average precision",
}
# Those that `evaluate` adds, and `compare` leaves out.
EVALUATE_NAMES = METRIC_NAMES | {
    "ndcg_at_20": "nDCG@20",
    "precision_at_5": "precision@5",
    "f1_at_5": "F1@5",
    "hierarchical_f1": "hierarchical F1",
}


def print_metrics(metrics: dict[str, Any]) -> None:
    rows = [
        (title, f"{metrics[name]:.4f}") for name, title in EVALUATE_NAMES.items() if name in metrics
    ]
    print_table((), [(f"  {title}", value) for title, value in rows])


def copies_note(copies: int) -> str:
    return f"Left out {counted(copies, 'test document')} with a copy in the training part."


def print_held_out(quality: dict[str, Any]) -> None:
    if copies := quality.get("copies_left_out"):
        say(copies_note(copies))
    if chosen := quality.get("chosen"):
        say(f"The estimate leaves out {counted(chosen, 'answer')} not drawn at random.")
    if "method" not in quality:
        say("There are too few documents to estimate its quality.")
        return
    documents = f"{quality['documents']:,}"
    if quality["method"] == "test":
        say(f"Quality on the {documents} test documents:")
    else:
        say(f"Quality, estimated by cross-validation on {documents} documents:")
    print_metrics(quality)
    if interval := quality.get("micro_f1_interval"):
        say("Micro-F1 is between {:.3f} and {:.3f}, with 95% confidence.".format(*interval))

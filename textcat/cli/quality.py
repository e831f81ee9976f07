"""Showing metrics to people."""

from typing import Any

from textcat.cli.terminal import say
from textcat.corpus.wording import counted
from textcat.jobs.report.glossary import DETAILS, GLOSSARY, HEADLINE

# Those that `compare` shows.
METRIC_NAMES = {
    name: GLOSSARY[name].title
    for name in (
        *(*HEADLINE, "example_f1", "accuracy"),
        *("hamming_loss", "one_error", "coverage", "ranking_loss", "average_precision"),
    )
}


def print_metrics(metrics: dict[str, Any]) -> None:
    """The few that matter most come first."""
    width = max(len(entry.title) for name, entry in GLOSSARY.items() if name in metrics)
    for heading, group in {"": HEADLINE, **DETAILS}.items():
        if heading:
            say()
            say(f"Other measures; {heading.lower()}:")
        for name, (title, meaning) in group.items():
            if name in metrics:
                say(f"  {title:{width}}  {metrics[name]:.4f}  {meaning}")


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

"""Showing how a new model differs from an old one."""

from collections.abc import Callable, Mapping
from typing import Any

from textcat.cli.terminal import WIDTH, print_table, printable, say, shortened
from textcat.corpus.wording import counted, some
from textcat.evaluation.intervals import Interval
from textcat.evaluation.metrics import LOSSES
from textcat.jobs.paired import ModelComparison
from textcat.jobs.report.glossary import GLOSSARY

TOPICS_SHOWN, EXAMPLES_SHOWN, LABELS_SHOWN = 10, 3, 6


def comparison_json(found: ModelComparison) -> dict[str, Any]:
    def spelled_out(difference: Mapping[str, Interval]) -> dict[str, Any]:
        return {name: interval._asdict() for name, interval in difference.items()}

    return {
        "difference": spelled_out(found.difference),
        "only_old": found.only_old,
        "only_new": found.only_new,
        "shared_difference": found.shared and spelled_out(found.shared),
        "worse_topics": found.worse_topics,
        "changed": {"better": found.better, "worse": found.worse, "examples": found.examples},
    }


def print_comparison(found: ModelComparison, shown: Callable[[str], str]) -> None:
    """The verdict comes last, where it stays on the screen."""
    print_examples(found, shown)
    print_worse_topics(found, shown)
    old, new = (evaluation.overall for evaluation in found.evaluations)
    rows = [
        (entry.title, f"{old[name]:.4f}", f"{new[name]:.4f}", *_cells(name, found.difference[name]))
        for name, entry in GLOSSARY.items()
        if name in found.difference
    ]
    header = counted(int(new["documents"]), "document"), "old", "new", "change", "95% interval", ""
    print_table(header, rows)
    say()
    for side, labels in (("old", found.only_old), ("new", found.only_new)):
        if labels:
            say(f"Only the {side} model knows {some(list(map(shown, labels)), TOPICS_SHOWN)}.")
    say(f"Overall, {_verdict('micro_f1', found.difference)}")
    if found.difference["macro_f1"].is_clear:
        say(f"With every topic counted alike, {_verdict('macro_f1', found.difference)}")
    if found.shared:
        say(f"On the topics that both know, {_verdict('micro_f1', found.shared)}")


def print_examples(found: ModelComparison, shown: Callable[[str], str]) -> None:
    for change, count in (("better", found.better), ("worse", found.worse)):
        examples = [one for one in found.examples if one["change"] == change][:EXAMPLES_SHOWN]
        say(f"{counted(count, 'document')} got {change}" + (", such as:" if examples else "."))
        for example in examples:
            say(shortened(printable(f"  {example['id']}: {example['text']}"), WIDTH))
            true, old, new = example["labels"], example["old"], example["new"]
            say(f"    labelled  {some(list(map(shown, true)), LABELS_SHOWN) or 'with no topic'}")
            for title, own, other in (("gained", new, old), ("lost", old, new)):
                if labels := [shown(label) for label in own if label not in other]:
                    say(f"    {title:8}  {some(labels, LABELS_SHOWN)}")
        say()


def print_worse_topics(found: ModelComparison, shown: Callable[[str], str]) -> None:
    rows = [
        [shown(row["label"]), f"{row['support']:,}", f"{row['old_f1']:.3f}", f"{row['new_f1']:.3f}"]
        + [f"{row[count]:,}" for count in ("broken", "fixed")]
        for row in found.worse_topics[:TOPICS_SHOWN]
    ]
    if not rows:
        say("No topic that both models know got worse.")
    else:
        header = "topic that got worse", "documents", "old F1", "new F1", "now wrong", "now right"
        print_table(header, rows)
    if more := len(found.worse_topics) - len(rows):
        say(f"and {more:,} more; --json has them all")
    say()


def _cells(name: str, interval: Interval) -> tuple[str, str, str]:
    value, low, high = interval
    span = "" if low is None else f"{low:+.4f} to {high:+.4f}"
    direction = "better" if (value > 0) != (name in LOSSES) else "worse"
    return f"{value:+.4f}", span, direction if interval.is_clear else ""


def _verdict(name: str, difference: Mapping[str, Interval]) -> str:
    value, span, direction = _cells(name, difference[name])
    if not span:
        return "there are too few documents to tell which is better."
    verdict = f"the new model is {direction}" if direction else "neither is clearly better"
    return f"{verdict}: {GLOSSARY[name].title} {value} ({span})."

"""The tables that `compare` and `reproduce` print, for a terminal or as Markdown."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from textcat.cli.quality import METRIC_NAMES
from textcat.cli.terminal import print_table, say

if TYPE_CHECKING:
    from textcat.evaluation.significance import PairedTest

LOSERS_A_ROW = 2  # as many as fit 80 columns


def figure(value: float) -> str:
    """Six characters, as a rule: 0.0266, 12.345, 1234.5."""
    return f"{value:.{max(5 - len(str(int(value))), 0)}f}"


def show_table(
    header: Sequence[str], rows: Sequence[Sequence[str]], markdown: bool, left: int = 1
) -> None:
    if markdown:
        rule = ["---"] * left + ["--:"] * (len(header) - left)
        for row in [header, rule, *rows]:
            say(f"| {' | '.join(row)} |")
    else:
        print_table(header, rows, left)
    say()


def show_tests(tests: Sequence[PairedTest], over: str, markdown: bool) -> None:
    beaten: dict[tuple[str, str], list[str]] = {}
    for test in tests:
        if test.winner:
            p_value = f"{test.p_value:.3f}" if test.p_value >= 0.001 else "<0.001"
            losers = beaten.setdefault((METRIC_NAMES[test.metric], test.winner), [])
            losers.append(f"{test.loser} ({p_value})")
    if not beaten:
        say(f"Paired t-tests over {over} find no difference at 5%.")
        say()
        return
    say(f"Paired t-tests over {over}; no other difference is significant at 5%.")
    say()
    step = len(tests) if markdown else LOSERS_A_ROW
    rows = [
        [*winner, ", ".join(losers[start : start + step])]
        for winner, losers in beaten.items()
        for start in range(0, len(losers), step)
    ]
    show_table(["metric", "learner", "beats (p)"], rows, markdown, left=3)


def order_text(points: Mapping[str, int]) -> str:
    """Such as `bpmll (3) > svm (-1) = mlrs (-1)`."""
    text, last = "", None
    for name, total in points.items():
        sign = "" if last is None else " = " if total == last else " > "
        text, last = f"{text}{sign}{name} ({total})", total
    return text

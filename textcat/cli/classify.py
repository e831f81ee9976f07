"""`textcat classify`."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from textcat.cli import options
from textcat.cli.terminal import WIDTH, note, print_json, print_table, say
from textcat.errors import DamagedWeightsError

if TYPE_CHECKING:
    from textcat.model.results import Result, Topic

Files = Annotated[list[str], Argument(metavar="FILE...", help="Documents; - is standard input.")]
Explain = Annotated[bool, Option("--explain", help="Show the words for and against each topic.")]
Why = Annotated[
    list[str] | None,
    Option(metavar="LABEL", help="Explain this topic too, assigned or not; repeatable."),
]

BATCH = 64
WORDS_SHOWN = 5


def classify(
    files: Files,
    model: options.ModelPath = options.DEFAULT_MODEL,
    top: options.Top = 5,
    explain: Explain = False,
    why: Why = None,
    threshold: options.Threshold = None,
    min_labels: options.MinLabels = None,
    max_labels: options.MaxLabels = None,
    precision: options.Precision = None,
    as_json: options.AsJson = False,
) -> None:
    """Show the ranked topics of documents; * marks those assigned.

    \b
    Examples:
      textcat classify doc.txt
      textcat classify report.pdf --explain
      textcat classify doc.txt --why grain
      echo "Wheat exports rose" | textcat classify - --json
    """
    from textcat.categorizer import Categorizer
    from textcat.model.file import damaged, load_model

    categorizer = Categorizer(load_model(model, lazily=True))
    if precision is not None:
        note(categorizer.precision_note(precision))
    answer = partial(
        categorizer.classify,
        top=top,
        threshold=threshold,
        min_labels=min_labels,
        max_labels=max_labels,
        precision=precision,
        explain=explain,
        why=why or (),
    )
    failed, first = False, True
    try:
        for name, result in results_of(files, answer):
            if as_json:
                print_json(result.as_json(name))
            elif result.status != "error":
                show(name, result, first)
                first = False
            if result.status == "error":
                note(f"error: {name}: {result.reason}")
                failed = True
    except DamagedWeightsError as error:
        raise damaged(model, error) from error
    if failed:
        raise Exit(1)


def results_of(
    files: list[str], answer: Callable[[list[str]], list["Result"]]
) -> Iterator[tuple[str, "Result"]]:
    from textcat.corpus.extract.documents import read_files
    from textcat.model.results import Result

    documents = read_files(files)
    while batch := list(islice(documents, BATCH)):
        results = iter(answer([document.text for _, document in batch if document.status == "ok"]))
        for name, document in batch:
            read = document.status == "ok"
            yield name, next(results) if read else Result(document.status, [], [], document.reason)


def show(name: str, result: "Result", first: bool) -> None:
    if not first:
        say()
    if result.status in ("skipped", "empty"):
        say(f"{name}: {result.status}: {result.reason}")
        return
    say(f"{name}: {', '.join(result.labels) or 'no topic'}")
    if result.status == "review":
        say(f"  review: {result.reason}")
    rows = [
        (f"{'*' if label in result.labels else ' '} {label}", f"{score:.3f}", f"{threshold:.3f}")
        for label, score, threshold, *_ in result.topics
    ]
    if rows:
        print_table(("  topic", "score", "threshold"), rows)
    for topic in result.topics:
        show_evidence(topic)


def show_evidence(topic: "Topic") -> None:
    if topic.evidence is None:
        return
    say()
    say(f"  {topic.label}")
    if topic.word_share is not None:
        say(f"    words account for {topic.word_share:.0%} of its score, the encoder for the rest")
    if not topic.evidence:
        say("    no word moves its score")
    for side, sign in (("for    ", 1), ("against", -1)):
        found = [item for item in topic.evidence[::sign] if item.weight * sign > 0][:WORDS_SHOWN]
        words = [f"{text} {weight:+.2f}" for text, weight in found]
        while len(line := f"    {side}  {', '.join(words)}") > WIDTH and len(words) > 1:
            words.pop()
        if words:
            say(line)

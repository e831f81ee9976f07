"""`textcat classify`."""

from collections.abc import Callable
from itertools import islice
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from textcat.cli import options
from textcat.cli.reading import Ocr, OcrLanguage
from textcat.cli.terminal import WIDTH, note, print_json, print_table, say
from textcat.corpus.options import ReadOptions
from textcat.corpus.wording import quoted

if TYPE_CHECKING:
    from textcat.categorizer import Result, Topic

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
    exclude: options.Exclude = None,
    ocr: Ocr = False,
    ocr_language: OcrLanguage = None,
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
    from textcat.categorizer import Categorizer, Policy
    from textcat.corpus.extract.documents import read_files
    from textcat.jobs.documents import Documents

    categorizer = Categorizer.load(model, lazily=True)
    policy = Policy(top, threshold, min_labels, max_labels, precision, tuple(exclude or ()))
    if precision is not None:
        note(categorizer.precision_note(precision))
    if len(files) > BATCH:
        categorizer.expect_many_calls()
    languages = ReadOptions(ocr=bool(ocr), ocr_language=ocr_language).ocr_languages
    failed, first, found = False, True, read_files(files, languages)
    while batch := list(islice(found, BATCH)):
        documents = Documents.of([document for _, document in batch])
        results = categorizer.answer(documents.inputs, policy, explain=explain, why=why or ())
        for (name, _), result in zip(batch, documents.results(results), strict=True):
            if as_json:
                print_json(result.as_json(name))
            elif result.status != "error":
                show(name, result, first, categorizer.topics.shown)
                first = False
            if result.status == "error":
                note(f"error: {name}: {result.reason}")
                failed = True
    if failed:
        raise Exit(1)


def show(name: str, result: Result, first: bool, shown: Callable[[str], str]) -> None:
    if not first:
        say()
    if result.status in ("skipped", "empty"):
        say(f"{name}: {result.status}: {result.reason}")
        return
    say(f"{name}: {', '.join(map(shown, result.labels)) or 'no topic'}")
    if result.status == "review":
        say(f"  review: {result.reason}")
    rows = [
        (
            f"{'*' if label in result.labels else ' '} {shown(label)}",
            f"{score:.3f}",
            f"{threshold:.3f}",
        )
        for label, score, threshold, *_ in result.topics
    ]
    if rows:
        print_table(("  topic", "score", "threshold"), rows)
    for topic in result.topics:
        show_evidence(topic, shown(topic.label))


def show_evidence(topic: Topic, name: str) -> None:
    if topic.evidence is None:
        return
    say()
    say(f"  {name}")
    if topic.passage:
        start, end, text = topic.passage
        say(f"    in characters {start + 1:,} to {end:,}: {quoted(' '.join(text.split()), 45)}")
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

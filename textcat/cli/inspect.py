"""`textcat inspect`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from textcat.cli import options
from textcat.cli.quality import print_held_out
from textcat.cli.reading import with_read_options
from textcat.cli.terminal import print_json, print_table, progress_bar, say
from textcat.corpus.options import ReadOptions
from textcat.corpus.wording import quoted, some

Targets = Annotated[
    list[Path] | None,
    Argument(metavar="CORPUS...|MODEL", help="What to describe; else the model."),
]
TOPICS_SHOWN = 30
LAYOUT = {
    "encoding": ("encoding", "--encoding"),
    "delimiter": ("delimiter", "--delimiter"),
    "quote": ("quote", ""),
    "header": ("header line", "--header"),
    "text_columns": ("text", "--text-column"),
    "id_column": ("ids", "--id-column"),
    "label_columns": ("labels", "--label-column"),
    "label_separators": ("between labels", "--label-separator"),
    "split_column": ("split", ""),
}


@with_read_options
def inspect(
    targets: Targets = None,
    *,
    model: options.ModelPath = options.DEFAULT_MODEL,
    as_json: options.AsJson = False,
    reading: ReadOptions,
) -> None:
    """Show what a corpus is read as, or what a model is.

    \b
    Examples:
      textcat inspect tickets.csv
      textcat inspect model.textcat --json
    """
    from textcat.categorizer import Categorizer
    from textcat.corpus.read import read_corpus
    from textcat.jobs.describe import describe_corpus, describe_model, names_a_model

    first, *others = targets or [model]
    if not targets or (not others and names_a_model(first)):
        facts, show = describe_model(Categorizer.load(first)), show_model
    else:
        with progress_bar() as progress:
            corpus = read_corpus(*targets, options=reading, progress=progress)
        facts, show = describe_corpus(corpus), show_corpus
    print_json(facts) if as_json else show(facts)


def show_corpus(facts: dict[str, Any]) -> None:
    for line in (f"Read {facts['description']}", *facts["notes"]):
        say(line)
    show_layouts(facts["layouts"])
    counts = {
        "documents read": facts["documents"],
        **facts["details"],
        "labelled": facts["labelled"],
        "for training": facts["training"],
        "for testing": facts["test"],
        "with several topics": facts["several_labels"],
        "with no topic": facts["no_label"],
        "topics": len(facts["labels"]),
    }
    say()
    print_table((), [(name, f"{count:,}") for name, count in counts.items()])
    show_topics(facts["labels"], facts["names"], {})
    if example := facts.get("example"):
        say()
        say(f"First document, {example['id']}: {', '.join(example['labels']) or 'no topic'}")
        say(f"  {example['text']}")


def show_layouts(layouts: list[dict[str, Any]]) -> None:
    """Each different one, with the options that overrule it."""
    paths: dict[tuple[tuple[str, str, str], ...], list[str]] = {}
    for layout in layouts:
        rows = (
            (name, _shown(layout[key]), option)
            for key, (name, option) in LAYOUT.items()
            if layout[key] not in (None, [])
        )
        paths.setdefault(tuple(rows), []).append(layout["path"])
    for shown, files in paths.items():
        say()
        print_table((some(files, 2), "read as", "option"), shown, left=3)


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return some(list(map(quoted, value)), 4)
    return quoted(value) if isinstance(value, str) else str(value)


def show_model(facts: dict[str, Any]) -> None:
    settings, features = facts["settings"], facts["features"]
    rows = {
        "saved by": f"textcat {facts['textcat']}, format {facts['format']}",
        "preset": settings["preset"],
        "learner": settings["learner"],
        "seed": settings["seed"],
        "corpus": f"{facts['documents']:,} documents, fingerprint {facts['fingerprint'][:16]}",
        **{name: f"{count:,}" for name, count in features["counts"].items()},
        **{name: value or "none" for name, value in features.items() if name != "counts"},
        "topics each": f"{facts['min_labels']} to {facts['max_labels'] or len(facts['labels'])}",
    }
    print_table((), rows.items(), left=2)
    show_topics(facts["labels"], facts["names"], facts["thresholds"])
    say()
    print_held_out(facts["held_out"])


def show_topics(
    counts: dict[str, int], names: dict[str, str], thresholds: dict[str, float]
) -> None:
    rows = [
        [names.get(name, name), f"{count:,}", *([f"{thresholds[name]:.3f}"] if thresholds else [])]
        for name, count in list(counts.items())[:TOPICS_SHOWN]
    ]
    say()
    print_table(["topic", "documents", *(["threshold"] if thresholds else [])], rows)
    if len(counts) > TOPICS_SHOWN:
        say(f"and {len(counts) - TOPICS_SHOWN:,} more; --json lists them all")

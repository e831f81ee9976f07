"""Every other command, reader, format and learner: once on a small input, once on ten times it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.inputs.corpus_files import CORPUS_FILES, Documents, write_jsonl
from benchmarks.inputs.document_files import DOCUMENT_FILES
from benchmarks.inputs.stories import splice
from benchmarks.report import Row, ratio
from benchmarks.running import Program, RunError, interleave, module, textcat
from textcat.learners.catalog import LEARNERS

TOPICS = 10  # so few that both sizes have them all, and only the documents grow


def others(bench: Bench) -> Iterator[Row]:
    @cache
    def stories(count: int) -> Documents:
        real = bench.stories[1]
        frequency = Counter(label for _, labels in real for label in labels)
        common = {label for label, _ in frequency.most_common(TOPICS)}
        return list(splice([s for s in real if common.issuperset(s.labels)], bench.known, count))

    def pair(count: int, name: str, write: Callable[[Path, Documents], None]) -> list[Path]:
        return [
            bench.kept(f"others-{size}/{name}", lambda path, size=size: write(path, stories(size)))
            for size in (count, 10 * count)
        ]

    commands = {
        "evaluate": (5000, "-m", bench.model),
        "inspect": (5000,),
        "audit": (1000,),
        "compare": (500, "--folds", 3),
    }
    for name, (full, *options) in commands.items():
        paths = pair(count := bench.size(full), "rows.jsonl", write_jsonl)
        yield _grown(f"`{name}`", count, [textcat(name, path, *options) for path in paths])

    count = bench.size(2000)
    for name, (file_name, write) in CORPUS_FILES.items():
        paths = pair(count, file_name, write)
        steps = [module("in_process", "read", paths[0], path) for path in paths]
        yield _grown(f"read {name}", count, steps)

    count = bench.size(300)
    for name, write in DOCUMENT_FILES.items():
        paths = pair(count, f"document.{name}", write)
        steps = [module("in_process", "extract", name, paths[0], path) for path in paths]
        yield _grown(f"one {name} file", count, steps)

    paths = pair(count := bench.size(200), "rows.jsonl", write_jsonl)
    for name in LEARNERS:
        steps = [module("in_process", "learn", name, path) for path in paths]
        yield _grown(f"fit {name}", count, steps)


def _grown(name: str, count: int, commands: Sequence[Sequence[object]]) -> Row:
    try:
        small, large = interleave(list(map(Program, commands)), 1)
    except RunError as error:
        return Row(f"{name} failed: {error}", [])
    measured = f"{ratio(large, small):.1f}x the {small[0].seconds:.3g} s for {count:,}"
    return Row(f"{name}, {10 * count:,} stories", large, measured)

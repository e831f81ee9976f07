"""Large inputs."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.inputs.corpus_files import write_jsonl
from benchmarks.inputs.topics import topic_documents
from benchmarks.report import Row, middle, ratio
from benchmarks.running import Program, interleave


def growth(bench: Bench) -> Iterator[Row]:
    _ = bench.model  # for the compiler's cache
    count = bench.size(20_000)
    training = [_learning(bench, size) for size in (count, 10 * count)]
    small, large = interleave(training, bench.repeats)
    yield Row(f"`train`, {count:,} rows", small)
    yield Row("ten times as many", large, f"{ratio(large, small):.1f}x the time", "at most 12x")

    labelling = [bench.labelling(bench.rows_to_label(size)) for size in (count, 10 * count)]
    small, large = interleave(labelling, bench.repeats)
    measured = f"{ratio(large, small):.1f}x the time, {ratio(large, small, 'memory'):.2f}x memory"
    yield Row(f"`label`, {count:,} rows", small)
    yield Row("ten times as many", large, measured, "at most 12x; level memory")


def million(bench: Bench) -> Iterator[Row]:
    _ = bench.model
    count = bench.size(1_000_000)
    run = _learning(bench, count).run()
    yield Row(f"`train`, {count:,} rows, once", [run], f"{run.memory / 1e9:.2f} GB", "at most 6 GB")


def _learning(bench: Bench, count: int) -> Program:
    """With no F1: spliced stories share sentences, so theirs would mean nothing."""
    return replace(bench.training(bench.rows_to_learn(count)), score=None)


def many_labels(bench: Bench) -> Iterator[Row]:
    _ = bench.model
    labels, count = bench.size(5000), bench.size(100_000, least=1000)

    def write(path: Path) -> None:
        path.mkdir()
        documents = topic_documents(labels, count + count // 10)
        write_jsonl(path / "train.jsonl", islice(documents, count))
        write_jsonl(path / "test.jsonl", documents)

    folder = bench.kept(f"topics-{labels}-{count}", write)
    split = folder / "train.jsonl", folder / "test.jsonl"
    peers = bench.napkinxc(split)
    ours, *theirs = interleave([bench.training(*split), *peers.values()], bench.repeats)
    slower = ratio(ours, min(theirs, key=middle))
    gain = 100 * (middle(ours, "f1") - max(middle(runs, "f1") for runs in theirs))
    yield Row(
        f"`train`, {labels:,} labels, {count:,} rows",
        ours,
        f"{slower:.2f}x the quicker napkinXC's time; F1 {gain:+.1f} on the better's",
        "at most 3x and 6 GB; no lower F1",
    )
    yield from map(Row, peers, theirs, strict=True)

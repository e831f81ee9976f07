"""The everyday jobs, each beside its yardstick."""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from shutil import rmtree
from statistics import median

from benchmarks.bench import Bench
from benchmarks.inputs.corpus_files import write_jsonl, write_texts
from benchmarks.inputs.words import Document
from benchmarks.report import Row, middle, ratio
from benchmarks.running import Program, interleave, module, textcat
from benchmarks.scoring import read_rows
from textcat import ReadOptions, read_corpus

COLD_ROUNDS = 7  # for each repeat: a start is short, and so is noisy
# Each corpus of short texts, and the shape of the fastText that is set beside it.
SHORT = {
    "clinc": "short",
    "emotions-russian": "short",
    "emotions-chinese": "characters",
    "thai": "characters",
}


def label_rows(bench: Bench) -> Iterator[Row]:
    count = bench.size(200_000)
    source = bench.rows_to_label(count)
    yield from _label(bench, source, f"{count:,} rows", "at least 2x")
    core = ["taskset", "-c", min(os.sched_getaffinity(0))]
    yield from _label(bench, source, f"{count:,} rows, on one core", "at least 1.25x", core)


def label_folder(bench: Bench) -> Iterator[Row]:
    for size, target in ((20_000, "at least 0.8x"), (200_000, "at least 1.5x")):
        count = bench.size(size)
        folder = bench.kept(f"files-{count}", partial(write_texts, documents=bench.unseen(count)))
        yield from _label(bench, folder, f"{count:,} files", target)


def _label(
    bench: Bench, source: Path, what: str, target: str, before: Sequence[object] = ()
) -> Iterator[Row]:
    programs = (bench.labelling(source, peer) for peer in ("", "lean"))
    return _beside(
        [replace(it, command=[*before, *it.command]) for it in programs],
        bench,
        f"`label`, {what}",
        target,
    )


def _beside(programs: list[Program], bench: Bench, what: str, target: str) -> Iterator[Row]:
    """textcat's program, then fastText's."""
    ours, theirs = interleave(programs, bench.repeats)
    yield Row(what, ours, f"{ratio(theirs, ours):.2f}x fastText's rate", target)
    yield Row("fastText", theirs)


def label_short(bench: Bench) -> Iterator[Row]:
    """The test texts, over and over. Neither program remembers a text."""
    for name, shape in SHORT.items():
        yield from _label_short(bench, name, shape)


def _label_short(bench: Bench, name: str, shape: str) -> Iterator[Row]:
    (training, test), count = (
        bench.unpacked(name),
        bench.size(1_000_000 if shape == "short" else 200_000),
    )
    documents = islice(cycle(map(Document, *read_rows(test), strict=True)), count)
    source = bench.kept(
        f"{name}/{count}.jsonl", partial(write_jsonl, documents=documents, labelled=False)
    )
    model, output = bench.work / "scratch.textcat", bench.work / "labels.jsonl"
    bench.training(training).run()
    peer = bench.fasttext_model(shape, name, (training, test))
    commands = (
        textcat("label", source, "-o", output, "-m", model),
        module("peers.fasttext_ova", "label", peer, source, output),
    )
    programs = [
        Program(it, partial(bench.score, test), partial(output.unlink, missing_ok=True))
        for it in commands
    ]
    return _beside(
        programs, bench, f"`label`, {count:,} rows of {name}", "at least 1.2x" * (shape == "short")
    )


def outputs(bench: Bench) -> Iterator[Row]:
    count = bench.size(200_000)
    source, paths = (
        bench.rows_to_label(count),
        [bench.work / f"out.{it}" for it in ("jsonl", "csv", "xlsx")],
    )
    programs = [
        Program(
            textcat("label", source, "-o", path, "-m", bench.model),
            before=partial(path.unlink, missing_ok=True),
        )
        for path in paths
    ]
    bare = Program(module("peers.xlsx_loop", paths[1], bench.work / "bare.xlsx"))
    programs[1].run()  # the bare loop writes its cells
    lines, table, workbook, loop = interleave([*programs, bare], bench.repeats)
    yield Row(f"`label`, {count:,} rows, to JSON Lines", lines)
    yield Row("to CSV", table, f"{ratio(table, lines):.2f}x that time", "at most 1.3x")
    yield Row("to XLSX", workbook, f"{ratio(workbook, loop):.2f}x the next's time", "at most 1.3x")
    yield Row("a bare XlsxWriter loop", loop)


def classify_python(bench: Bench) -> Iterator[Row]:
    count = bench.size(10_000)
    files = bench.rows_to_label(2 * count), bench.reuters[1]  # half are for the warm-up
    for step, what, target in (
        ("classify", f"`Categorizer.classify`, {count:,} raw texts", "at least 2x"),
        ("one_by_one", "the same, one a call", "at least 0.125x"),
    ):
        ours = module("in_process", step, bench.model, *files)
        theirs = module("peers.fasttext_ova", step, bench.fasttext_model("lean"), *files)
        yield from _beside([Program(ours), Program(theirs)], bench, what, target)


def cold_start(bench: Bench) -> Iterator[Row]:
    story = bench.kept("doc.txt", lambda path: path.write_bytes(bench.stories[1][0].text.encode()))
    programs = [
        Program(textcat("classify", story, "-m", bench.model)),
        Program(textcat("--help")),
        Program([sys.executable, "-c", "import numpy"]),
    ]
    interleave(programs, 1)  # for the bytecode
    *ours, numpy = interleave(programs, COLD_ROUNDS * bench.repeats)
    for name, runs in zip(("`classify doc.txt`", "`--help`"), ours, strict=True):
        yield Row(name, runs, f"{ratio(runs, numpy):.2f}x NumPy's time", "at most 1.9x")
    yield Row('`python -c "import numpy"`', numpy)


def train(bench: Bench) -> Iterator[Row]:
    fasttext = module("peers.fasttext_ova", "train", bench.work / "scratch.fasttext")
    beside = bench.napkinxc(bench.reuters) | {"fastText": Program([*fasttext, *bench.reuters])}
    return _train(bench, "default", "at most 0.6x", beside)


def train_fast(bench: Bench) -> Iterator[Row]:
    return _train(bench, "fast", "at most 0.3x", {})


def _train(bench: Bench, preset: str, target: str, beside: dict[str, Program]) -> Iterator[Row]:
    """Each program reads, trains, saves, and scores the test stories."""
    program = bench.training(*bench.reuters, "--preset", preset)
    program.run()  # for the compiler's cache
    svm = module("peers.svm", bench.work / "scratch.svm", *bench.reuters)
    svms = {f"SVM, n_jobs={n}": Program([*svm, n]) for n in (1, len(os.sched_getaffinity(0)))}
    peers = svms | beside
    ours, *theirs = interleave([program, *peers.values()], bench.repeats)
    measured = f"{ratio(ours, min(theirs[: len(svms)], key=middle)):.2f}x the quicker SVM's time"
    yield Row(f"`train --preset {preset}`", ours, measured, target)
    for name, runs in zip(peers, theirs, strict=True):
        yield Row(name, runs, f"textcat takes {ratio(ours, runs):.2f}x this")


def first_train(bench: Bench) -> Iterator[Row]:
    cache = bench.work / "numba-cache"
    again = replace(bench.training(*bench.reuters), environment={"NUMBA_CACHE_DIR": str(cache)})
    first = replace(again, before=lambda: rmtree(cache, ignore_errors=True))
    cold, warm = interleave([first, again], bench.repeats)
    compiling = median(a.seconds - b.seconds for a, b in zip(cold, warm, strict=True))
    announced = "announced" if "Compiling" in cold[0].messages else "not announced"
    measured = f"{compiling:.1f} s more, {announced}"
    yield Row("`train`, empty compiler cache", cold, measured, "at most 8 s, announced")
    yield Row("`train`, full cache", warm)


def paper(bench: Bench) -> Iterator[Row]:
    """On the nine top-level categories, as in the paper."""
    count = min(bench.size(7000), 7000)

    def write(path: Path) -> None:
        nine = read_corpus(bench.data / "reuters", options=ReadOptions(subset="first9"))
        write_jsonl(path, map(Document, nine.texts[:count], nine.labels[:count], strict=True))

    corpus = bench.kept(f"first9-{count}.jsonl", write)
    [runs] = interleave([Program(module("in_process", "learn", "bpmll", corpus))], bench.repeats)
    yield Row(f"BP-MLL, {count:,} stories, 600 words, 100 epochs", runs)

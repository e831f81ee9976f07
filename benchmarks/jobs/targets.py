"""The everyday jobs, each beside its yardstick."""

import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from shutil import rmtree
from statistics import median

from benchmarks.bench import Bench
from benchmarks.inputs.corpus_files import write_jsonl, write_texts
from benchmarks.inputs.words import Document
from benchmarks.report import Row, middle, ratio
from benchmarks.running import Program, Run, interleave, module, textcat
from textcat import ReadOptions, read_corpus

FASTTEXTS = ("lean", "pairs")
COLD_ROUNDS = 7  # for each repeat: a start is short, and so is noisy


def label_rows(bench: Bench) -> Iterator[Row]:
    count = bench.size(200_000)
    return _label(bench, bench.rows_to_label(count), f"{count:,} rows", "at least 2x")


def label_folder(bench: Bench) -> Iterator[Row]:
    count = bench.size(20_000)
    folder = bench.kept(f"files-{count}", lambda path: write_texts(path, bench.unseen(count)))
    return _label(bench, folder, f"{count:,} files", "at least 1x")


def _label(bench: Bench, source: Path, what: str, target: str) -> Iterator[Row]:
    programs = [bench.labelling(source, peer) for peer in ("", *FASTTEXTS)]
    ours, *peers = interleave(programs, bench.repeats)
    yield Row(f"`label`, {what}", ours, target=target)
    yield from _fasttext_rows(ours, peers)


def _fasttext_rows(ours: list[Run], peers: list[list[Run]]) -> Iterator[Row]:
    for shape, runs in zip(FASTTEXTS, peers, strict=True):
        yield Row(f"fastText, {shape}", runs, f"textcat has {ratio(runs, ours):.2f}x this rate")


def classify_python(bench: Bench) -> Iterator[Row]:
    count = bench.size(10_000)
    files = bench.rows_to_label(2 * count), bench.reuters[1]  # half are for the warm-up
    programs = [Program(module("in_process", "classify", bench.model, *files))]
    for model in map(bench.fasttext_model, FASTTEXTS):
        programs.append(Program(module("peers.fasttext_ova", "classify", model, *files)))
    ours, *peers = interleave(programs, bench.repeats)
    first = f"the first call takes {middle(ours, 'first_seconds'):.2f} s"
    yield Row(f"`Categorizer.classify`, {count:,} raw texts", ours, first, "at least 2x")
    yield from _fasttext_rows(ours, peers)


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
        yield Row(name, runs, f"{ratio(runs, numpy):.2f}x NumPy's time", "at most 3.5x")
    yield Row('`python -c "import numpy"`', numpy)


def train(bench: Bench) -> Iterator[Row]:
    fasttext = module("peers.fasttext_ova", "train", bench.work / "scratch.fasttext")
    beside = bench.napkinxc(bench.reuters) | {"fastText": Program([*fasttext, *bench.reuters])}
    return _train(bench, "default", "at most 0.7x", beside)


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
        write_jsonl(path, map(Document, nine.texts[:count], nine.labels))

    corpus = bench.kept(f"first9-{count}.jsonl", write)
    [runs] = interleave([Program(module("in_process", "learn", "bpmll", corpus))], bench.repeats)
    yield Row(f"BP-MLL, {count:,} stories, 600 words, 100 epochs", runs)

"""Subject indexing with tens of thousands of labels, beside Omikuji. The F1 column is nDCG@20."""

import math
from collections.abc import Iterator

import orjson

from benchmarks.bench import Bench
from benchmarks.inputs.corpus_files import write_jsonl
from benchmarks.inputs.words import Document
from benchmarks.report import Row, ratio
from benchmarks.running import Program, interleave, module, textcat
from benchmarks.scoring import read_rows


def library(bench: Bench) -> Iterator[Row]:
    folder, output = bench.data / "library", bench.work / "subjects.jsonl"

    training, test = bench.unpacked("library")
    texts, truth = read_rows(test)
    documents = map(Document, texts, truth, strict=True)
    source = bench.kept(
        "library/texts.jsonl", lambda to: write_jsonl(to, documents, labelled=False)
    )
    record = bench.kept("library/record.txt", lambda to: to.write_bytes(texts[0].encode()))

    def ndcg() -> float:
        total, gains = 0.0, [1 / math.log2(rank + 2) for rank in range(20)]
        for line, true in zip(output.read_bytes().splitlines(), truth, strict=True):
            best = sorted(orjson.loads(line)["topics"], key=lambda topic: -topic["score"])
            found = sum(gain for gain, it in zip(gains, best, strict=False) if it["label"] in true)
            total += found / sum(gains[: len(set(true))])
        return total / len(truth)

    model, trees, peer = (
        bench.work / "library.textcat",
        bench.work / "library.omikuji",
        "peers.omikuji_bonsai",
    )
    ours = Program(textcat("train", training, "--topics", folder / "topics.csv", "-m", model))
    trained, theirs = interleave([ours, Program(module(peer, "train", trees, training))], 1)
    measured = f"{ratio(trained, theirs):.2f}x Omikuji's time; {model.stat().st_size / 1e6:.0f} MB"
    yield Row("`train`", trained, measured, "at most 0.5x; 150 MB")
    yield Row("Omikuji Bonsai", theirs)

    commands = (
        textcat("label", source, "-m", model, "-o", output, "--top", 20),
        module(peer, "label", trees, source, output),
    )
    programs = [Program(it, ndcg, lambda: output.unlink(missing_ok=True)) for it in commands]
    labelled, theirs = interleave(programs, bench.repeats)
    yield Row(
        f"`label`, {len(texts):,} records",
        labelled,
        f"{ratio(theirs, labelled):.1f}x Omikuji's rate",
        "at least 5x",
    )
    yield Row("Omikuji Bonsai", theirs)
    [cold] = interleave([Program(textcat("classify", record, "-m", model))], 3 * bench.repeats)
    yield Row("`classify record.txt`", cold, target="under 1 s")

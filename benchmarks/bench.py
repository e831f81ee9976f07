"""The files and models that jobs share. Inputs are made once, and kept in the work folder."""

import gzip
import json
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.inputs.corpus_files import write_jsonl
from benchmarks.inputs.stories import known_words, splice
from benchmarks.inputs.words import Document
from benchmarks.running import Program, module, textcat
from benchmarks.scoring import micro_f1, read_rows
from textcat import ReadOptions, read_corpus

Split = tuple[Path, Path]  # JSON Lines files to train and to test on


@dataclass
class Bench:
    data: Path
    work: Path
    repeats: int
    scale: float

    def size(self, full: int, least: int = 50) -> int:
        return max(round(full * self.scale), least)

    def kept(self, name: str, write: Callable[[Path], object]) -> Path:
        """An input, written whole or not at all."""
        if not (path := self.work / name).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=self.work) as folder:
                write(draft := Path(folder, path.name))
                draft.rename(path)
        return path

    @cached_property
    def stories(self) -> tuple[list[Document], ...]:
        """Reuters' training and test stories."""
        corpus = read_corpus(self.data / "reuters", options=ReadOptions(subset="apte90"))
        parts = corpus.training_part(), corpus.test_part()
        return tuple(list(map(Document, part.texts, part.labels, strict=True)) for part in parts)

    @cached_property
    def known(self) -> set[str]:
        return known_words(self.stories[0])

    @property
    def reuters(self) -> Split:
        return (
            self.kept("reuters/train.jsonl", lambda path: write_jsonl(path, self.stories[0])),
            self.kept("reuters/test.jsonl", lambda path: write_jsonl(path, self.stories[1])),
        )

    def unseen(self, count: int) -> Iterator[Document]:
        """The real test stories, then new ones spliced from them."""
        test = self.stories[1]
        return islice(chain(test, splice(test, self.known, count)), count)

    def rows_to_label(self, count: int) -> Path:
        name = f"unlabelled-{count}.jsonl"
        return self.kept(name, lambda path: write_jsonl(path, self.unseen(count), labelled=False))

    def rows_to_learn(self, count: int) -> Path:
        def write(path: Path) -> None:
            write_jsonl(path, splice(self.stories[0], self.known, count))

        return self.kept(f"labelled-{count}.jsonl", write)

    def training(self, *arguments: object, model: str = "scratch.textcat") -> Program:
        """`textcat train`, scored by the figure that it reports."""
        path = self.work / model

        def score() -> float:
            facts = subprocess.check_output(textcat("inspect", path, "--json"))
            return json.loads(facts)["held_out"]["micro_f1"]

        return Program(textcat("train", *arguments, "-m", path), score)

    @cached_property
    def model(self) -> Path:
        """Trained anew, since the code may have changed. This also fills the compiler's cache."""
        self.training(*self.reuters, model="reuters.textcat").run()
        return self.work / "reuters.textcat"

    def unpacked(self, name: str) -> Split:
        """A corpus that comes as gzipped JSON Lines."""

        def part(file: str) -> Path:
            packed = self.data / name / f"{file}.gz"
            return self.kept(
                f"{name}/{file}", lambda to: to.write_bytes(gzip.decompress(packed.read_bytes()))
            )

        return part("train.jsonl"), part("test.jsonl")

    def fasttext_model(self, shape: str, name: str = "reuters", split: Split | None = None) -> Path:
        def train(path: Path) -> None:
            Program(
                module("peers.fasttext_ova", "train", path, *split or self.reuters, shape)
            ).run()

        return self.kept(f"{name}-{shape}.fasttext", train)

    def score(self, test: Path) -> float:
        """The micro-F1 of the last output, whose first rows are the test documents."""
        truth = read_rows(test)[1]
        assigned = read_rows(self.work / "labels.jsonl", len(truth))[1]
        return micro_f1(truth[: len(assigned)], assigned)

    def labelling(self, source: Path, peer: str = "") -> Program:
        """textcat, or fastText of that shape, scored on the real stories that lead `source`."""
        output, score = self.work / "labels.jsonl", partial(self.score, self.reuters[1])
        command = (
            module("peers.fasttext_ova", "label", self.fasttext_model(peer), source, output)
            if peer
            else textcat("label", source, "-o", output, "-m", self.model)
        )
        return Program(command, score, before=lambda: output.unlink(missing_ok=True))

    def napkinxc(self, split: Split) -> dict[str, Program]:
        """With its default cost, and with a higher one that scores better."""
        command = module("peers.napkinxc_plt", self.work / "scratch.napkinxc", *split)
        return {f"napkinXC, C={cost}": Program([*command, cost]) for cost in (10, 100)}

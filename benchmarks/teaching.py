"""Measure `textcat teach`, with a corpus's own labels in place of a person.

`curves` runs sessions from no label, beside the same in random order, and checks the interval that
the page would show. `waiting` runs the real command on a large pile, and times its responses.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import requests

from benchmarks.quality import print_header, print_row, read_split
from textcat.corpus.answers import Answer
from textcat.corpus.corpus import Corpus
from textcat.corpus.review_table import text_hash
from textcat.corpus.topics import TopicSet
from textcat.jobs.teach.learning import Learning
from textcat.jobs.teach.log import AnswerLog
from textcat.jobs.teach.pile import Pile
from textcat.jobs.teach.session import Session
from textcat.model.evaluate import measure
from textcat.training.settings import choose_settings

MINILM = "Xenova/all-MiniLM-L6-v2"
# The number of answers, and the teacher.
SESSIONS = {"clinc": (750, MINILM), "banking77": (600, MINILM), "reuters": (400, None)}
RETRAIN_EVERY = 25  # answers; the page retrains after every one
PILE, ANSWERED, TIMED, SWAYS = 100_000, 1000, 300, 10


class Point(NamedTuple):
    """Micro-F1 of the model that would be saved: on the test set, and on the pile's documents that
    were kept for random questions but not asked. Then the ends of the interval that is shown.
    """

    test: float
    pile: float
    low: float
    high: float


def topics_of(corpus: Corpus) -> TopicSet:
    """The names that a person would have in mind: those of the labels that the pile has."""
    names = corpus.topics.names
    return TopicSet({id: names.get(id, "") for own in corpus.labels for id in own})


def simulate(
    split: tuple[Corpus, Corpus], teacher: str | None, stops: Sequence[int], seed: int, choose: bool
) -> Iterator[Point]:
    train, test = split
    rows = list(zip(train.texts, train.labels, strict=True))
    random.Random(seed).shuffle(rows)
    truth = {text_hash(text): (text, labels) for text, labels in rows}
    pile = Pile(list(truth), list(truth), [text for text, _ in truth.values()])
    learning = Learning(pile, choose_settings(seed=seed, teacher=teacher))
    while learning.encoded < learning.to_encode:
        learning.encode_more()
    with tempfile.TemporaryDirectory() as folder, closing(AnswerLog(Path(folder, "a"))) as log:
        session = Session(pile, log, topics_of(train), seed=seed)
        session.chooser.find_copies()
        for count in range(stops[-1]):
            if (
                choose
                and not count % RETRAIN_EVERY
                and (quick := learning.quick(session.snapshot()))
            ):
                found = session.found_or_given_up()
                session.doubts = learning.doubts(quick, session.open_places(), found)
            question = session.next("")
            assert question
            session.answer(question.hash, truth[question.hash][1], "", question.asked)
            if count + 1 in stops:
                model, left = learning.full(session.snapshot()), session.unanswered()
                unasked = [truth[pile.hashes[at]] for at in left[left < session.chooser.reserved]]
                parts = (test.texts, test.labels), list(zip(*unasked or rows, strict=True))
                scores = [measure(model, *part, jobs=1).overall()["micro_f1"] for part in parts]
                yield Point(*scores, *model.about["held_out"].get("micro_f1_interval", (0, 1)))


def curves(given: argparse.Namespace) -> None:
    from matplotlib.figure import Figure

    names = given.corpus or list(SESSIONS)
    figure = Figure((3.6 * len(names), 3), layout="constrained")
    headings = ["Answers", "Chosen", "Worst run", "Random", "Random, twice as many"]
    print_header("Corpus", [*headings, "Interval held: test set", "pile"])
    for name, axes in zip(names, figure.subplots(1, len(names), squeeze=False)[0], strict=True):
        (count, teacher), split = SESSIONS[name], read_split(given.data, name, given.dev)
        stops = [count * (step + 1) // given.points for step in range(given.points)]
        orders = {"chosen": stops, "random order": [*stops, 2 * count]}
        runs = {}
        for order, own in orders.items():
            seeds = range(given.seeds if order == "chosen" else min(given.seeds, 3))
            found = [list(simulate(split, teacher, own, seed, order == "chosen")) for seed in seeds]
            runs[order] = 100 * np.array(found)
            axes.plot(own, runs[order][:, :, 0].mean(axis=0), "o-", label=order, markersize=4)
        test, pile, low, high = runs["chosen"][:, -1].T
        at_random = runs["random order"][:, -2:, 0].mean(axis=0)
        held = (f"{((low <= true) & (true <= high)).sum()} of {len(true)}" for true in (test, pile))
        print_row(
            name, count, *(f"{f1:.1f}" for f1 in (test.mean(), test.min(), *at_random)), *held
        )
        axes.set(title=name + ", with MiniLM" * bool(teacher), xlabel="answers", ylabel="micro-F1")
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].legend(frameon=False, loc="lower right")
    figure.savefig(given.plot, dpi=80)


def waiting(given: argparse.Namespace) -> None:
    print_header("Corpus", ["Median, ms", "95th percentile", "While training", "Slowest sway, s"])
    for name in given.corpus or list(SESSIONS):
        train, teacher = read_split(given.data, name, given.dev)[0], SESSIONS[name][1]
        with tempfile.TemporaryDirectory() as folder:
            truth = write_pile(train, Path(folder))
            words = [
                Path(sys.executable).with_name("textcat"),
                "teach",
                "pile.jsonl",
                "--port",
                "0",
            ]
            words += ["--topics", "topics.json", *(["--teacher", teacher] if teacher else [])]
            with subprocess.Popen(words, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
                try:
                    link = next(line for line in process.stderr or () if "?token=" in line)
                    print_row(name, *time_page(link, truth))
                finally:
                    process.terminate()


def write_pile(train: Corpus, folder: Path) -> dict[str, Sequence[str]]:
    """Each document is half of one text and half of another with the same labels."""
    chance, alike = random.Random(0), dict[tuple[str, ...], list[list[str]]]()
    for text, labels in zip(train.texts, train.labels, strict=True):
        alike.setdefault(tuple(labels), []).append(text.split())
    texts, truth = [], {}
    for number, labels in enumerate(chance.choices(train.labels, k=PILE)):
        first, second = chance.choices(alike[tuple(labels)], k=2)
        texts.append(
            " ".join([*first[: len(first) // 2], *second[len(second) // 2 :], f"#{number}"])
        )
        truth[text_hash(texts[-1])] = labels
    answers = (
        Answer(text, tuple(truth[text_hash(text)]), asked="chosen" if number % 5 else "random")
        for number, text in enumerate(texts[:ANSWERED])
    )
    (folder / "answers.jsonl").write_bytes(b"".join(map(Answer.line, answers)))
    (folder / "pile.jsonl").write_text("".join(json.dumps({"text": it}) + "\n" for it in texts))
    topics = [{"id": id, "name": name} for id, name in topics_of(train).names.items()]
    (folder / "topics.json").write_text(json.dumps(topics))
    return truth


def time_page(link: str, truth: dict[str, Sequence[str]]) -> list[str]:
    """A wait runs from sending an answer to having the next question, with its suggestions."""
    url, token = re.findall(r"(http\S+/)\?token=(\S+)", link)[0]
    client = requests.Session()
    client.trust_env, client.headers["authorization"] = False, f"Bearer {token}"

    def post(path: str, **body: object) -> Any:
        response = client.post(url + path, json={"browser": "benchmark", **body}, timeout=60)
        response.raise_for_status()
        return response.json()

    def answer(question: dict[str, Any]) -> Any:
        digest = question["hash"]
        post("answer", hash=digest, labels=truth[digest], asked=question["asked"])
        return post("next")

    def wait_until_learned() -> None:
        while post("status")["learning"]:
            time.sleep(0.05)

    wait_until_learned()
    question, waits, sways, training = post("next"), [], [], 0
    for _ in range(SWAYS):
        question = answer(question)
        time.sleep(0.1)  # the worst moment: a training without the next answer has just begun
        started, question = time.perf_counter(), answer(question)
        wait_until_learned()
        sways.append(time.perf_counter() - started)
    for _ in range(TIMED):
        status = post("status")
        training += status["learning"] or status["measuring"]
        started, question = time.perf_counter(), answer(question)
        waits.append(1000 * (time.perf_counter() - started))
        time.sleep(0.1)
    median, slow = np.quantile(waits, [0.5, 0.95])
    return [f"{median:.0f}", f"{slow:.0f}", f"{training / TIMED:.0%}", f"{max(sways):.1f}"]


def main() -> None:
    tables = {table.__name__: table for table in (curves, waiting)}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.teaching", description=__doc__)
    parser.add_argument("table", choices=tables)
    parser.add_argument("data", type=Path, help="the folder of real corpora")
    parser.add_argument("--corpus", choices=SESSIONS, action="append", help="repeatable")
    parser.add_argument("--dev", action="store_true", help="leave the test sets unseen")
    parser.add_argument("--seeds", type=int, default=3, help="random order takes three at most")
    parser.add_argument("--points", type=int, default=3, help="on each curve")
    parser.add_argument("--plot", type=Path, default=Path("teaching.png"))
    given = parser.parse_args()
    tables[given.table](given)


if __name__ == "__main__":
    main()

"""How often the drift check speaks, in percent, for batches of a corpus's own test documents and
for batches that differ from them.

    python -m benchmarks.drift DATA [--dev]
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from benchmarks.quality import CORPORA, print_header, print_row, read_split
from textcat import Categorizer
from textcat.categorizer import Result
from textcat.model.drift import Tally, measure_drift

BATCHES, SIZES, SIZE = 200, (50, 200, 2000), 200


def alarms(categorizer: Categorizer, batches: Iterable[Sequence[Result]]) -> str:
    found = []
    for batch in batches:
        worded = [result for result in batch if result.status != "empty"]
        reasons = Counter(result.reason or "" for result in worded)
        topics = Counter(chain.from_iterable(result.labels for result in worded))
        drift = measure_drift(categorizer.model, Tally(len(worded), reasons, len(worded), topics))
        found.append(bool(drift and (drift.in_review or drift.in_topics)))
    return f"{100 * sum(found) / len(found):.0f}"


def measure(data: Path, name: str, dev: bool) -> list[str]:
    (train, test), chance = read_split(data, name, dev), random.Random(0)
    categorizer = Categorizer.train(train.texts, train.labels)
    other = read_split(data, "reuters" if name == "cooking" else "cooking", dev)[1]
    own, foreign = categorizer.classify(test.texts), categorizer.classify(other.texts)
    pairs = list(zip(own, test.labels, strict=True))
    topics = [label for label, n in Counter(chain(*test.labels)).items() if n >= 10]

    def of_one_topic() -> list[Result]:
        topic = chance.choice(topics)
        return chance.choices([result for result, labels in pairs if topic in labels], k=SIZE)

    turns = range(BATCHES)
    kinds = [
        *([chance.choices(own, k=size) for _ in turns] for size in SIZES),
        [own[start : start + SIZE] for start in range(0, len(own) - SIZE + 1, SIZE // 10)] or [own],
        [chance.choices(foreign, k=SIZE) for _ in turns],
        [chance.choices(own, k=700) + chance.choices(foreign, k=300) for _ in turns],
        [of_one_topic() for _ in turns],
    ]
    return [alarms(categorizer, batches) for batches in kinds]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.drift", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real corpora")
    parser.add_argument("--corpus", choices=CORPORA, action="append", help="repeatable")
    parser.add_argument("--dev", action="store_true")
    given = parser.parse_args()
    own = [*(f"Own {size:,}" for size in SIZES), f"Own {SIZE} in a row"]
    print_header("Corpus", [*own, f"Foreign {SIZE}", "30% foreign, 1,000", f"One topic, {SIZE}"])
    for name in given.corpus or CORPORA:
        print_row(name, *measure(given.data, name, given.dev))


if __name__ == "__main__":
    main()

import json
import random

import numpy as np
import pytest

from textcat.evaluation import copies
from textcat.evaluation.copies import copy_groups

LATIN, CHINESE = "abcdefghijklmnop", [chr(0x4E00 + number) for number in range(500)]


def writer(seed, alphabet=LATIN):
    rng, (gap, size) = random.Random(seed), (" ", 5) if alphabet is LATIN else ("", 3)
    words = ["".join(rng.choices(alphabet, k=size)) for _ in range(3000)]
    return lambda count: gap.join(rng.choices(words, k=count))


def partition(groups):
    return sorted(np.flatnonzero(groups == group).tolist() for group in set(groups.tolist()))


@pytest.mark.parametrize("alphabet", [LATIN, CHINESE], ids=["latin", "chinese"])
@pytest.mark.parametrize("disclaimer", [0, 8, 200])
@pytest.mark.parametrize("threads", [4, 300])
def test_replies_join_what_they_quote_and_a_disclaimer_joins_nothing(alphabet, disclaimer, threads):
    write, texts = writer(0, alphabet), []
    footer = "\n--\n" + write(disclaimer)
    for number in range(threads):
        first = write(8 + number % 30)
        quoting = [first, f"{write(4)}\n> {first}", f"{first.upper()}\n{write(3)}"]
        texts += [text + footer for text in quoting]
    assert partition(copy_groups(texts)) == np.arange(3 * threads).reshape(-1, 3).tolist()


def test_a_long_thread_is_one_group():
    write, thread = writer(1), [""]
    for _ in range(25):
        thread.append(f"{write(20)}\n> {thread[-1]}")
    found = partition(copy_groups(thread[1:] + [write(30) for _ in range(2000)]))
    assert found[0] == list(range(25)) and len(found) == 2001


def test_edited_copies_are_found_also_from_a_sample_of_the_shingles(monkeypatch):
    write = writer(2)
    halves = [(write(150), write(150)) for _ in range(100)]
    texts = [f"{first} {write(3)} {second}" for first, second in halves for _ in range(2)]
    monkeypatch.setattr(copies, "MOST_SHINGLES", 10_000)
    assert partition(copy_groups(texts)) == np.arange(200).reshape(-1, 2).tolist()


def test_the_signatures_of_a_few_people_join_nothing():
    write = writer(3)
    signatures = [write(25) for _ in range(20)]
    texts = [f"{write(12)}\n{signatures[number % 20]}" for number in range(1000)]
    assert len(partition(copy_groups(texts))) == 1000


@pytest.mark.parametrize("texts", [[""], ["", "?"], ["a"], ["a b c"] * 3, ["a b c d", "a b c"]])
def test_any_texts_get_groups(texts):
    assert len(copy_groups(texts)) == len(texts)


def test_test_documents_with_a_copy_in_training_are_left_out_and_counted(textcat, tmp_path):
    write, rng = writer(4), random.Random(0)
    training = [{"text": write(12), "labels": [rng.choice("ab")]} for _ in range(80)]
    quoted = [row | {"text": f"{write(3)}\n> {row['text']}"} for row in training[:60]]
    fresh = [{"text": write(12), "labels": [rng.choice("ab")]} for _ in range(40)]

    def save(**parts):
        for name, rows in parts.items():
            (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))

    def run(command, *more, **options):
        return textcat(command, "train.jsonl", "test.jsonl", *more, cwd=tmp_path, **options)

    save(train=training, test=quoted + fresh)
    printed = run("train").stdout
    assert "Left out 60 test documents" in printed and "on the 40 test documents" in printed
    figures = json.loads(run("evaluate", "--json").stdout)
    assert (figures["documents"], figures["copies_left_out"]) == (40, 60)
    assert figures["micro_f1"] < 0.75
    counts = json.loads(run("audit", "--json").stdout)["counts"]
    assert (counts["leak"], counts["copies"], counts["conflict"]) == (60, 60, 0)

    save(test=quoted)
    assert "every test document has a copy" in run("evaluate", status=1).stderr
    assert "cross-validation" in run("train").stdout

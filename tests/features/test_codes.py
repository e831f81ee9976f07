"""Numbers and codes are kept apart only where they tell a label."""

import json
import random

import pytest

from textcat import Categorizer

FILLER = "we hit error on the page again today please help it shows in app since morning"


def tickets(codes, count, seed=0):
    """The code decides the label. The order number, which is new each time, tells nothing."""
    rng, chosen = random.Random(seed), [number % len(codes) for number in range(count)]
    words = [[*rng.sample(FILLER.split(), 5), codes[n], str(rng.randrange(9999))] for n in chosen]
    return [" ".join(rng.sample(some, 7)) for some in words], [
        [f"kind {'abcd'[n]}"] for n in chosen
    ]


@pytest.mark.parametrize("count", [40, 1200])
@pytest.mark.parametrize(
    "codes",
    [
        ["404", "500", "403", "429"],
        ["E11.9", "E11.65", "E10.9", "I10"],
        ["v1", "v2", "v10"],
        ["ERR-17", "WARN-17", "ERR-71"],
        ["0x8007000e", "0x80070005"],
        ["0", "1"],
    ],
    ids=lambda codes: codes[0],
)
def test_a_code_can_decide_the_label(codes, count):
    trained = Categorizer.train(*tickets(codes, count), jobs=1)
    assert trained.evaluate(*tickets(codes, 90, seed=1))["micro_f1"] > 0.95


def test_the_code_is_the_evidence_wherever_it_stands():
    trained = Categorizer.train(*tickets(["404", "500"], 100), jobs=1)
    results = trained.classify(["we hit error 404 again", "we hit HTTP404 again"], explain=True)
    assert [result.labels for result in results] == [["kind a"]] * 2
    assert results[0].topics[0].evidence[0].text == "404"


@pytest.mark.parametrize(("codes", "preset"), [(["red", "blue"], "default"), (["4", "5"], "paper")])
def test_other_numbers_still_look_alike(codes, preset):
    trained = Categorizer.train(*tickets(codes, 600), preset=preset, jobs=1)
    first, *others = trained.classify([f"red error {number}" for number in range(300)])
    assert all(
        other.topics == [pytest.approx(t, abs=1e-5) for t in first.topics] for other in others
    )


def test_audit_sees_no_conflict_where_a_code_differs(textcat, tmp_path):
    rows = [f"error {code} on the page,{code}x" for code in (404, 500, 403) for _ in range(20)]
    (tmp_path / "c.csv").write_text("\n".join(["text,label", *rows]))
    assert (
        json.loads(textcat("audit", tmp_path / "c.csv", "--json").stdout)["counts"]["conflict"] == 0
    )

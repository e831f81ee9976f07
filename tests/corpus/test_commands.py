"""The reading options and errors, through the real command."""

import json

import pytest


def test_every_option_reaches_the_reader(textcat, write):
    table = write("a.csv", "k,p,q,x,y\n7,first,text,a/b,c\n8,second,text,,\n")
    options = "--text-column p --text-column q --label-column x --label-column y --id-column k"
    options += " --label-separator / --blank-labels none --json"
    found = json.loads(textcat("inspect", table, *options.split()).stdout)
    assert (found["documents"], found["labels"]) == (2, {"a": 1, "b": 1, "c": 1})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "does not exist"),
        ("", "holds no <REUTERS> story"),
        ('<REUTERS NEWID="1"><TEXT><BODY>Wheat', "cut short"),
    ],
)
def test_a_bad_corpus_gets_one_line(content, message, textcat, write, tmp_path):
    if content is not None:
        write("a.sgm", content)
    done = textcat("train", tmp_path / "a.sgm", "-m", tmp_path / "model", status=1)
    assert message in done.stderr
    assert done.stderr.count("\n") == 1

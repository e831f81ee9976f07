"""An answers file: whatever it holds, adding an answer keeps those that were there."""

from contextlib import closing

from oracles import saved

from textcat.corpus.answers import Answer, read_answers
from textcat.jobs.teach.log import AnswerLog

NEW = Answer(
    "Where is the ninth parcel?", ("delivery",), "9", "support", "2026-03-02T09:14:07+00:00"
)
LINES = [
    Answer("Ma carte est bloquée", ("cards", "a;b"), "7", asked="random").line(),
    Answer("Hello", None, skipped=True).line(),
    b'{"labels": [1, "x"], "text": "Hello"}\r\n',
]
SEEDS = [b"".join(LINES), b"".join(LINES) + LINES[0][:30], b"\xef\xbb\xbf" + LINES[0][:-1]]


def check(data):
    with closing(AnswerLog(path := saved("answers.jsonl", data))) as log:
        log.append([NEW])
    *kept, last = read_answers(path).values()
    assert last == NEW
    assert kept == [one for one in log.answers.values() if one.text.split() != NEW.text.split()]

"""JSON and JSON Lines. The first byte chooses between a raw file and one that json writes."""

import json

from oracles import read, saved, texts_from

ROWS = [
    {"id": 1, "title": "Wheat", "text": "wheat rose é 😀", "labels": ["grain", {"name": "x"}, 2.0]},
    {"id": "b", "text": ["oil", "fell"], "labels": {"crude": 1, "grain": 0}, "split": "test"},
    {"id": None, "body": "gold is flat", "labels": "a; b", "score": float("nan")},
]
CHOICE = {"from_name": "topic", "value": {"choices": ["a"], "taxonomy": [["b", "c"]]}}
TIME = {"lead_time": 1.5}
FILES = [
    json.dumps(ROWS),
    json.dumps({"n": 3, "data": ROWS}, indent=1),
    "\n".join(json.dumps(row, ensure_ascii=False) for row in ROWS),
    "\n".join(json.dumps(row, indent=1) for row in ROWS),
    '{"a": "wheat rose \\ud83d", "x": 1, "y": false}\n{"a": "oil fell a lot", "x": 0, "y": true}\n',
    json.dumps([{"id": 1, "data": {"text": "wheat rose"}, "annotations": [{"result": [CHOICE]}]}]),
    json.dumps([{"text": "a b", "x": CHOICE["value"], "annotation_id": 1, "annotator": 1} | TIME]),
    '{"text": "a b", "label": "x", "answer": "accept"}\n'
    '{"text": "c d", "options": [{"id": 1, "text": "y"}], "accept": [1], "answer": "accept"}\n',
    '{"textContent": "a b", "classificationAnnotations": [{"displayName": "x"}]}',
    '{"key": "T-1", "fields": {"summary": "a b", "labels": ["x"], "by": {"name": "c"}}}',
]
SEEDS = [b"\0" + file.encode() for file in FILES] + [b'\1a "b"~{"data": [{~]\n']


def check(data):
    mode, data = int.from_bytes(data[:1]), data[1:]
    if mode % 4 != 1:
        read(saved("table.json", data), blank_labels="none" if mode & 4 else "skip")
        return
    rows = [{"text": text, "labels": ["grain"]} for text in texts_from(data)]
    dump = json.JSONEncoder(ensure_ascii=bool(mode & 4), indent=1 if mode & 8 else None).encode
    file = dump(rows) if mode & 16 else dump({"data": rows}) if mode & 32 else None
    corpus = read(saved("table.json", (file or "\n".join(map(dump, rows))).encode("utf-8-sig")))
    assert list(corpus.texts) == [row["text"] for row in rows]

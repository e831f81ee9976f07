"""Cells of labels, parted by "~": a column as it comes, and lists as programs write them."""

import json

from oracles import read, saved

from textcat.corpus.label_cells import split_cells
from textcat.corpus.review_table import labels_from_cell, labels_to_cell

SEEDS = [
    b"a;b~b~a|c~NA~-~None",
    b"a, b~b~Oil, gas and coal~a / b",
    b"a b~a~b~b a",
    b'["a", {"name": "b"}, 2.0]~{"a": 1}~[]',
    b"['a' 'b\\n']~(1, nan)~set()~array(['a'], dtype=object)~[np.str_('a')]",
    b"[a, b]~{a,b}~[1 2]",
    b"<a><b>~<c>",
    b"<http://a/1> <http://a/2>",
    b"1.0~2~1,2",
    b"a;#b~;#a;#c;#~1;#a;#2;#b",
]


def check(data):
    cells = data.decode(errors="ignore").split("~")[:30]
    key = "labels" if len(data) % 2 else "label"
    rows = "\n".join(json.dumps({"text": "wheat rose", key: cell}) for cell in cells)
    if corpus := read(saved("table.jsonl", rows.encode())):
        assert corpus.documents_read == len(cells)
    names = [cell for cell in cells if cell]
    assert labels_from_cell(labels_to_cell(names)) == names
    for cell in (json.dumps(names), repr(names)):
        assert split_cells([cell], None, False, "table")[0] == {cell: tuple(names)}

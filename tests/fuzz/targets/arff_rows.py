"""ARFF. What follows a form feed is Mulan's XML file."""

from pathlib import Path

import numpy as np
from oracles import read, saved

ATTRIBUTES = b"@attribute a {0,1}\n@attribute 'b c' {0,1}\n@attribute x numeric\n"
SEEDS = [
    b"% note\n@relation 'r: -C 2'\n" + ATTRIBUTES + b"@data\n1,0,0.5\n% note\n0,1,-2e3\n",
    b"@RELATION 'r -C 2'\n" + ATTRIBUTES + b"@attribute y {no,yes}\n@DATA\n{0 1,2 7}\n{3 yes}\n{}",
    b"@relation 'r -C -1'\n@attribute text string\n@attribute a {0,1}\n@data\n"
    b"'wheat\\'s up\\n\\u00e9\\101',1\n\"oil fell\",0\n?,?\n",
    b"@relation 'r -C 2' % c\n" + ATTRIBUTES + b"@data\n1\t0 '2',{3} % c\n{0 1},{.5}\n",
    b"@relation r\n" + ATTRIBUTES + b"@data\n1,0,3\n"
    b'\f<labels xmlns="m"><label name="a"/><label name="b c"/></labels>',
]


def check(data):
    data, _, xml = data.partition(b"\f")
    Path("table.xml").unlink(missing_ok=True)
    if xml:
        saved("table.xml", xml)
    corpus = read(saved("table.arff", data))
    if corpus and corpus.matrix is not None:
        corpus.matrix.check_format()
        assert corpus.matrix.shape[1] == len(corpus.feature_names)
        assert np.isfinite(corpus.matrix.data).all()

"""Reuters SGML, as a corpus and as a file to classify."""

import gzip

from oracles import read, saved

from textcat.corpus.extract.documents import documents_from_bytes

STORIES = b"""<!DOCTYPE lewis SYSTEM "lewis.dtd">
<REUTERS TOPICS="YES" LEWISSPLIT="TRAIN" NEWID="1">
<TOPICS><D>grain</D><D>wheat</D></TOPICS><PLACES><D>usa</D></PLACES>
<TEXT>&#2;<TITLE>WHEAT &lt;W> UP</TITLE><BODY>Caf\xe9 &amp; corn.&#3;</BODY></TEXT>
</REUTERS>
<REUTERS TOPICS="YES" LEWISSPLIT="TEST" NEWID="2"><TOPICS><D>grain</D></TOPICS>
<TEXT TYPE="UNPROC">Oil fell &#x41;</TEXT></REUTERS>
<REUTERS TOPICS="NO" NEWID="3"><TEXT TYPE="BRIEF"><TITLE>GOLD</TITLE></TEXT></REUTERS>
"""
SEEDS = [
    STORIES,
    gzip.compress(STORIES, mtime=0),
    *(STORIES.decode("latin-1").encode(encoding) for encoding in ("utf-8", "utf-16")),
]


def check(data):
    corpus = read(saved("stories.sgm", data))
    documents = list(documents_from_bytes(data, "stories.sgm"))
    assert documents
    if corpus and data.isascii():
        assert corpus.documents_read == len(documents) >= data.count(b"<REUTERS ")

"""CSV and TSV. The first byte chooses between a raw file and one that csv.writer writes."""

import csv
import io

from oracles import read, saved, texts_from

from textcat.corpus.review_table import text_hash

REVIEWED = (
    "text,id,status,predicted,labels,confirmed,scores,reason,source,hash\n"
    f'wheat,1,ok,grain,"grain; ""7""",,,,"t#row=1;text=[""text""]",{text_hash("wheat")}\n'
    f"oil is down,2,ok,crude,crude,x,,,,{text_hash('oil is down')}\n"
)
TABLES = [
    'id,text,labels\n1,"wheat, and ""corn"" rose\nagain",grain;corn\n2,oil fell a lot,crude\n',
    "sep=;\nExport of May\n\nTitel;Inhalt;Kategorien\nÖl;Der Preis fällt;a, b\nx;Es steigt;b\n",
    'wheat rose a lot\t1,2\tab1\n"oil fell a lot\t2\tab2\ngold is flat today\t1\tab3\n',
    "text|grain|crude|split\rwheat rose|1|0|train\roil fell|0|1|test\rTotal|1|1|\r",
    "ticket_id,body,tag\r\n1,wheat rose,grain\r\n1,wheat rose,corn\r\n2,oil fell,NA\r\n",
    "a,b,c,d\n2020-01-02,wheat rose a lot,\"['x', 'y']\",0.5\n2020-01-03,oil fell a lot,[],1.5\n",
    "TRAIN,'wheat, rose',grain,corn\nTEST,'it''s oil',oil\nTRAIN,corn is flat,corn\n",
    "id,text,Comments,label\n1,wheat rose,,grain#corn\n2,oil fell,,http://a/b http://a/c\n",
    REVIEWED,
]
SEEDS = [b"\0" + table.encode() for table in TABLES] + [
    b"\0" + TABLES[1].encode("utf-16"),
    b"\1" + TABLES[0].encode(),
    b'\2a "b"~c,d;e~f\ng~\th|',
]


def check(data):
    mode, data = int.from_bytes(data[:1]), data[1:]
    if mode % 4 != 2:
        options = {"text_columns": ("2",), "label_columns": ("3",)} if mode % 4 == 1 else {}
        read(saved("table.csv", data), blank_labels="none" if mode & 4 else "skip", **options)
        return
    texts, file = texts_from(data), io.StringIO()
    writer = csv.writer(file, delimiter=",;\t|"[mode // 4 % 4])
    writer.writerows([("text", "labels"), *((text, "grain") for text in texts)])
    if corpus := read(saved("table.csv", file.getvalue().encode("utf-8-sig"))):
        assert list(corpus.texts) == texts
        assert set(corpus.labels) == {("grain",)}

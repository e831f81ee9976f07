"""The first byte chooses among fastText's lines, NLTK's cats.txt and files of topics."""

from oracles import read, saved

from textcat.corpus.topic_files import read_topics
from textcat.errors import CorpusError

SEEDS = [
    b"\0__label__a __label__b wheat rose\n\noil fell __label__c\n__label__1 , gold\nno label\n",
    b"\1training/1 grain wheat\r\n\n./test/2\tcrude\ntraining\\3\n",
    b"\2label,description,n\ngrain,Cereals of all kinds,3\nCrude,Oil,4\n",
    b"\2grain\tCereals\ncrude\tOil\n",
    b"\2id,name,parent,replaced_by\nG,Goods,,\ngrain,Grain,G,\ncrude,Oil,G;grain,grain\n",
    b"\2<http://a/1>\tGrain\n<http://a/2>\tOil\n",
    b"\2@prefix s: <http://www.w3.org/2004/02/skos/core#> .\n"
    b'<a:1> a s:Concept; s:prefLabel "Grain"@en, "Korn"@de; s:broader <a:2> .\n'
    b'<a:2> a s:Concept; s:prefLabel "Goods"; s:altLabel "Wares" .\n',
    b'\3{"grain": "Cereals", "crude": ["Oil", "Gas"]}',
    b'\3[{"label": "grain", "description": "Cereals"}]',
]


def check(data):
    mode, data = int.from_bytes(data[:1]) % 4, data[1:]
    if mode == 0:
        read(saved("table.txt", data))
    elif mode == 1:
        folder = saved("corpus/cats.txt", data).parent
        for name in ("training/1", "test/2", "training/3"):
            if not (folder / name).exists():
                saved(folder / name, b"wheat rose")
        read(folder)
    else:
        path = saved("meanings.csv" if mode == 2 else "meanings.json", data)
        try:
            topics = read_topics(path, ["grain", "crude"])
        except CorpusError as error:
            assert path.name in str(error)
            raise
        assert all(topics.find(topics.shown(id)) == id for id in topics.names)
        assert all(text.encode() for text in topics.descriptions.values())

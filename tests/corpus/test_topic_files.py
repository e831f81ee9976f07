"""Every form of a file of topics reads the same."""

import json
import random

import openpyxl
import pytest

from textcat import TextcatError
from textcat.corpus.topic_files import read_topics

WORDS = ["lost or stolen card", "fees, and other charges", "opening an account"]
HEADER = ["label", "description"]


def read_descriptions(path, labels):
    return read_topics(path, labels).descriptions


@pytest.fixture(params=["K1 K2 K3", "cards fees accounts", "0 1 2"])
def meanings(request):
    return dict(zip(request.param.split(), WORDS, strict=True))


@pytest.mark.parametrize("header", [[HEADER], []], ids=["header", "bare"])
@pytest.mark.parametrize("order", [1, -1], ids=["label first", "label last"])
@pytest.mark.parametrize("form", ["csv,", "csv;", "tsv\t", "txt\t", "xlsx "])
def test_tables(meanings, tmp_path, header, order, form):
    path, rows = tmp_path / f"d.{form[:-1]}", [row[::order] for row in (*header, *meanings.items())]
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    else:
        gap = form[-1]
        lines = (gap.join(f'"{cell}"' if gap in cell else cell for cell in row) for row in rows)
        path.write_text("\n".join(lines))
    assert read_descriptions(path, list(meanings)) == meanings


@pytest.mark.parametrize("form", ["object", "array", "lines"])
def test_json(meanings, tmp_path, form):
    records = [dict(zip(HEADER, row, strict=True)) for row in meanings.items()]
    name, content = {
        "object": ("d.json", json.dumps(meanings)),
        "array": ("d.json", json.dumps(records)),
        "lines": ("d.jsonl", "\n".join(map(json.dumps, records))),
    }[form]
    (tmp_path / name).write_text(content)
    assert read_descriptions(tmp_path / name, list(meanings)) == meanings


def test_columns_beside_the_description_are_not_part_of_it(tmp_path):
    (tmp_path / "d.csv").write_text("label,owner,Description\nK1,sales,lost cards\nK2,legal,fees\n")
    assert read_descriptions(tmp_path / "d.csv", ["K1", "K2"]) == {"K1": "lost cards", "K2": "fees"}


def topics_in(tmp_path, name, content, encoding="utf-8", **options):
    (tmp_path / name).write_bytes(content.encode(encoding))
    return read_topics(tmp_path / name, **options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("top", [[], ["Topics", ""], ["# Our categories"]])
def test_a_list_of_names(tmp_path, encoding, end, top):
    lines = [*top, "fees, and other charges", "", "- Rückgabe: sending goods back", "a:b - c"]
    topics = topics_in(tmp_path, "t.txt", end.join(lines), encoding)
    assert list(topics.names) == ["fees, and other charges", "Rückgabe", "a:b"]
    assert topics.descriptions == {"Rückgabe": "sending goods back", "a:b": "c"}


TABLE = [
    ["id", "name", "synonyms", "description", "parent", "replaced_by"],
    ["money", "Money", "", "", "", ""],
    ["goods", "Goods", "", "", "", ""],
    ["K1", "Refunds", "money back|chargeback", "paying back", "Money|goods", ""],
    ["K2", "Returns", "", "", "goods", "K1"],
    ["K3", "Fax", "", "", "", "-"],
]


@pytest.mark.parametrize("seed", range(8))
def test_a_table_however_it_is_saved(tmp_path, seed):
    rng = random.Random(seed)
    order, gap = rng.sample(range(6), 6), rng.choice(",;\t")
    header = [rng.choice([str.upper, str.title])(cell.replace("_", " ")) for cell in TABLE[0]]
    lines = [gap.join(row[i] for i in order) for row in (header, *TABLE[1:])]
    lines = ["Categories of 2026", ""] * (seed % 2) + lines + [gap * 5]
    topics = topics_in(tmp_path, "t.csv", "\n".join(lines), labels=["k1"])
    assert topics.names["k1"] == "Refunds" and topics.descriptions == {"k1": "paying back"}
    assert topics.synonyms == {"k1": ["money back", "chargeback"]}
    assert topics.ancestors("k1") == ["money", "goods"]
    written = [["returns", "K3"], ["CHARGEBACK", "K1"], ["other"]]
    assert topics.resolved(written) == [("k1",), ("k1",), ("other",)]


def test_annifs_vocabularies(tmp_path):
    tsv = "<http://x.org/p1>\tcats\t12.3\n<http://x.org/p2>\tdogs, wild\t\n"
    topics = topics_in(tmp_path, "v.tsv", tsv)
    assert topics.names == {"http://x.org/p1": "cats", "http://x.org/p2": "dogs, wild"}
    assert not topics.descriptions
    table = "uri,notation,label_en,label_fi\nhttp://x.org/p1,12,cats,kissat\n"
    topics = topics_in(tmp_path, "v.csv", table, texts=["kissat nukkuvat"])
    assert (topics.shown("http://x.org/p1"), topics.find("Cats")) == ("kissat", "http://x.org/p1")


def test_topics_of_one_name_are_shown_apart(tmp_path):
    topics = topics_in(tmp_path, "t.csv", "id,name\na,Other\nb,other\nc,a\n")
    assert [topics.find(topics.shown(id)) for id in "abc"] == ["a", "b", "c"]
    assert topics.find("Other") is None


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,b,\nb,c,\nc,a,", "its own ancestor, by way of .*'b'"),
        ("a,a,", "its own ancestor"),
        ("a,,b\nb,,a", "its own replacement"),
        ("loans,,\nb,lons,", "the parent of 'b', 'lons', is not one .* did you mean 'loans'"),
        ("a,,\nb,,\nA,,", "line 4: 'A' is also at .*line 2"),
        (",a,", "line 2: the topic has no id"),
        ("", "has no topics"),
    ],
)
def test_a_fault_is_named(tmp_path, rows, message):
    with pytest.raises(TextcatError, match=message):
        topics_in(tmp_path, "t.csv", f"id,parent,replaced_by\n{rows}\n")


TURTLE = """
@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://x.org/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix dct: <http://purl.org/dc/terms/> .
:scheme a skos:ConceptScheme ; skos:prefLabel "Animals"@en .
:pets a skos:Concept ; skos:prefLabel "pets"@en, "Haustiere"@de ; skos:narrower :cats .
:cats a skos:Concept ; skos:prefLabel "cats"@en, "Katzen"@de ; skos:altLabel "felines"@en ;
    skos:definition "They purr"@en, "Sie schnurren"@de ; skos:broader :pets, :hunters .
:hunters a skos:Concept ; skos:prefLabel "hunters"@en .
:kittens owl:deprecated true ; dct:isReplacedBy :cats .
:dodos a skos:Concept ; skos:prefLabel "dodos"@en ; owl:deprecated true .
"""


@pytest.mark.parametrize("name", ["v.ttl", "v.rdf", "v.nt", "vocabulary"])
def test_skos(tmp_path, name):
    from pyoxigraph import RdfFormat, parse, serialize

    format = RdfFormat.from_extension(name[2:]) or RdfFormat.TURTLE
    content = serialize(parse(TURTLE, RdfFormat.TURTLE), format=format).decode()
    cats, texts = "http://x.org/cats", ["Die Katzen schlafen"]
    german = topics_in(tmp_path, name, content, texts=texts)
    english = topics_in(tmp_path, name, content, texts=texts, language="EN")
    assert (german.shown(cats), german.descriptions[cats]) == ("Katzen", "Sie schnurren")
    assert (english.shown(cats), english.synonyms[cats]) == ("cats", ["Katzen", "felines"])
    assert sorted(map(german.shown, german.ancestors(cats))) == ["Haustiere", "hunters"]
    assert german.resolved([["<http://x.org/kittens>", "dodos"]]) == [(cats,)]
    assert german.assignable(set()) == [cats]
    with pytest.raises(TextcatError, match="choose from de, en"):
        topics_in(tmp_path, name, content, language="fr")


def test_broken_or_swelling_rdf_is_refused(tmp_path):
    with pytest.raises(TextcatError, match=r"v\.ttl is not valid Turtle .*line 4"):
        topics_in(tmp_path, "v.ttl", TURTLE.replace(":scheme a", ":scheme a a"))
    entities = '<!DOCTYPE r [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><rdf:RDF/>'
    with pytest.raises(TextcatError, match="entities"):
        topics_in(tmp_path, "v.rdf", entities)


@pytest.mark.parametrize("colon", [": ", ":\xa0", "\xa0: ", "：", "\xa0–\xa0"])
def test_a_list_may_be_fenced_and_spaced_as_its_language_is(tmp_path, colon):
    lines = f"```text\n-\xa0billing{colon}payments\n- delivery{colon}parcels\n```\n"
    (tmp_path / "t.txt").write_text(lines, "utf-8")
    topics = read_topics(tmp_path / "t.txt")
    assert list(topics.names) == ["billing", "delivery"]
    assert topics.descriptions == {"billing": "payments", "delivery": "parcels"}


def test_a_shared_name_leads_back_to_any_id(tmp_path):
    (tmp_path / "t.csv").write_text("id,name\n<5,Age\n[5-9],Age\n>9,Age\n")
    topics = read_topics(tmp_path / "t.csv")
    assert [topics.find(topics.shown(id)) for id in topics.names] == ["<5", "[5-9]", ">9"]

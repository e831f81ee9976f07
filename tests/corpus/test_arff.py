import pytest

from textcat.corpus.options import ReadOptions
from textcat.corpus.read import read_corpus
from textcat.corpus.tables.infer import open_table
from textcat.errors import CorpusError

FEATURES = "@attribute 'leaf size' numeric\n@ATTRIBUTE\twet {0,1}\n"
LABELS = "@attribute z {0,1}\n@attribute 'a, b' {0,1}\n"
XML = '<labels xmlns="urn:x"><label name="a, b"><label name="z"/></label></labels>'
DENSE = "1.5,0,1,1\n% a comment\n\n-2, 1, 0, 0\n0,0,0,1\n"
SPARSE = "{0 1.5,2 1,3 1}\n{0 -2, 1 1}\n{3 1}\n"


def arff(rows, relation="plants", attributes=FEATURES + LABELS):
    return f"% about\n@relation '{relation}'\n{attributes}\n@data\n{rows}"


def check(corpus):
    assert corpus.matrix.toarray().tolist() == [[1.5, 0], [-2, 1], [0, 0]]
    assert corpus.labels == [("z", "a, b"), (), ("a, b",)]
    assert (corpus.label_names, corpus.feature_names) == (("z", "a, b"), ("leaf size", "wet"))


@pytest.mark.parametrize("rows", [DENSE, SPARSE])
def test_each_way_to_name_the_labels(rows, write):
    check(read_corpus(write("meka.arff", arff(rows, "plants: -C -2"))))
    options = ReadOptions(label_columns=("z", "a, b"))
    check(read_corpus(write("named.arff", arff(rows)), options=options))
    write("mulan.xml", XML)
    check(read_corpus(write("mulan.arff", arff(rows, "stale: -C 1"))))


@pytest.mark.parametrize(
    "rows",
    [
        "1.5,0,1,1 % it's {first}\n-2,1,0,0%second\n0,0,0,1\n",
        "1.5\t0\t1\t1\n-2 ,\t1 0 '0'\n0,0,0,1\n",
        "1.5,0,1,1,{2}\n-2,1,0,0, {0.5} % half\n0,0,0,1\n",
        "{0 1.5,2 1,3 1},{2}\n{ 0\t-2, 1 '1' } % second\n{3 1}\n",
    ],
)
def test_comments_tabs_and_weights(rows, write):
    attributes = (FEATURES + LABELS).replace("\n", " % about it\n").replace("0,1", "0,\t1")
    content = arff(rows, "x: -C -2", attributes).replace("@data", "@data % rows")
    corpus = read_corpus(write("a.arff", content.replace("-2'", "-2' % not -C 1")))
    check(corpus)
    assert any("weights are not used" in note for note in corpus.notes) == ("{2}" in rows)


def test_escapes_and_dates(write, documents):
    attributes = "@attribute t string\n@attribute day date 'yyyy-MM-dd'\n"
    attributes += '@attribute \'it\\\'s\' {0,1}\n@attribute "a \\"b\\"" {0,1}\n'
    rows = "'5\\% up\\n\\u00e9 \\\\ % {x}',2020-01-02,1,1\n"
    read = documents(write("a.arff", arff(rows, "x: -C -2", attributes)))
    assert read == [("5% up\né \\ % {x}", ['a "b"', "it's"])]


def test_meka_labels_first(write):
    rows = "1,1,1.5,0\n0,0,-2,1\n0,1,0,0\n"
    check(read_corpus(write("a.arff", arff(rows, "plants: -C 2", LABELS + FEATURES))))


def test_a_training_and_a_test_file(write, tmp_path):
    write("p.xml", XML)
    write("p-train.arff", arff(DENSE))
    write("p-test.arff", arff(SPARSE))
    check(read_corpus(tmp_path).training_part())
    check(read_corpus(tmp_path).test_part())


def test_text_in_a_string_attribute(write, documents):
    content = arff(
        "'it\\'s wet',1,0\n'dry, hot',0,1\n", "x: -C -2", f"@attribute t string\n{LABELS}"
    )
    assert documents(write("a.arff", content)) == [("it's wet", ["z"]), ("dry, hot", ["a, b"])]


def test_rows_with_unknown_labels_stream(write):
    path = write("a.arff", arff("1,0,?,?\n1,2\n3,1,?,?\n", "x: -C -2"))
    table = open_table(path)
    rows = [row for row in table.rows() if not row.problem]
    assert table.layout.matrix(rows).toarray().tolist() == [[1, 0], [3, 1]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (arff(DENSE), "does not say which attributes are labels"),
        (arff(DENSE, "x: -C 9"), "-C 9 does not fit"),
        (arff("1,0,1\n", "x: -C -2"), "line 9: .*do not fit"),
        (arff("{7 1}\n", "x: -C -2"), "line 9: .*do not fit"),
        (arff("{0 1,2\n", "x: -C -2"), "line 9"),
        (arff("?,0,1,1\n", "x: -C -2"), "line 9: 'leaf size' is '\\?'"),
        (arff("inf,0,1,1\n", "x: -C -2"), "line 9: 'leaf size' is 'inf'"),
        (arff("1,0,2,1\n", "x: -C -2"), "line 9: '2' in the label column"),
        (arff("", "x: -C -2"), "no labelled document"),
        (arff("", "x: -C -2", "@attribute c {red,blue}\n" + LABELS), "'c' is neither"),
        (arff("", "x", "@attribute c colour\n"), "bad ARFF header"),
        (arff("", "x", "@attribute c {" + "a," * 99 + "b c}\n"), "line 3: bad ARFF header"),
        (arff("", "x", "@attribute c {}\n"), "line 3: bad ARFF header"),
        (arff("", "x", "@attribute '' real\n"), "line 3: bad ARFF header"),
        (arff("", "x", LABELS * 2), "line 5: .*'z' is declared twice"),
        (arff("", "x: -C -2", "@attribute c {?,1}\n" + LABELS), "'c' is neither"),
        (arff("1", "x", ""), "line 4: bad ARFF header"),
        (arff("{}", "x: -C -2", "@attribute c {inf,1}\n" + LABELS), "'c' is neither"),
        (arff(DENSE).partition("@data")[0], "no @data line"),
    ],
    ids=range(19),
)
def test_bad_files(content, message, write):
    with pytest.raises(CorpusError, match=f"a.arff.*{message}"):
        read_corpus(write("a.arff", content))


def test_numbers_and_texts_do_not_mix(write):
    with pytest.raises(CorpusError, match="cannot be one corpus"):
        read_corpus(write("a.arff", arff(DENSE, "x: -C -2")), write("b.csv", "text,label\na b,c\n"))


def test_dense_and_sparse_rows_go_on_after_a_bad_one(write):
    table = open_table(write("a.arff", arff("{0 1}\n{9 1}\n2,0,0,0\n2\n{0 3}\n4,0,0,0", "-C -2")))
    assert [row.cells.get("leaf size") for row in table.rows()] == [1, None, 2, None, 3, 4]
    assert len(list(table.batches())) == 1

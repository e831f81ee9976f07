"""A table's encoding, delimiter and header: inferred, shown and overruled. What is no table."""

import json
from zipfile import ZipFile

import pytest
import xlsxwriter

from textcat.corpus.options import ReadOptions
from textcat.corpus.read import read_corpus
from textcat.corpus.tables.infer import open_table
from textcat.errors import CorpusError

POLISH = [
    ("Eksport zbóż wzrósł a ceny są wyższe na światowych giełdach", ["zboża"]),
    ("Ceny ropy spadły po spotkaniu ministrów", ["świat"]),
]
FRENCH = [
    ("Le prix du blé a augmenté cet été à Genève", ["céréales"]),
    ("Le pétrole brut a baissé après la réunion", ["énergie"]),
]
RUSSIAN = [("Цены на пшеницу выросли после засухи", ["зерно"]), ("Нефть подешевела", ["нефть"])]


def table(rows):
    return "text,label\n" + "".join(f"{text},{labels[0]}\n" for text, labels in rows)


@pytest.mark.parametrize(
    ("rows", "encoding", "name"),
    [
        (POLISH, "iso8859-2", " in ISO-8859-2"),
        (POLISH, "cp1250", " in Windows-1250"),
        (FRENCH, "mac-roman", " in MacRoman"),
        (FRENCH, "cp850", " in cp"),
        (RUSSIAN, "utf-16", " in UTF-16"),
        (FRENCH, "utf-8-sig", " with"),
        ([("wheat rose", ["grain"])], "ascii", " with"),
    ],
)
def test_any_encoding_but_utf8_is_named(rows, encoding, name, write, documents):
    path = write("a.csv", table(rows * 15).encode(encoding))
    assert documents(path) == rows * 15
    assert f"as CSV{name}" in read_corpus(path).description


@pytest.mark.parametrize(
    ("rows", "encoding"), [(RUSSIAN, "cp1251"), (POLISH, "cp1250"), (FRENCH, "mac-roman")]
)
def test_a_few_foreign_rows_among_many_english_ones(rows, encoding, write, documents):
    english = [(f"my card number {n} has still not come in the post", ["card"]) for n in range(500)]
    mixed = (english + rows) * 4
    assert documents(write("a.csv", table(mixed).encode(encoding))) == mixed


@pytest.mark.parametrize("rows", [FRENCH, RUSSIAN, [("it’s late", ["a"]), ("on time", ["b"])]])
def test_a_stray_byte_costs_only_its_line(rows, write):
    good = table(rows * 20).encode()
    path = write("a.csv", good + b"it\x92s wrong,a\n")
    with pytest.raises(CorpusError, match=r"a\.csv, line 42: .*another encoding"):
        read_corpus(path)
    assert [row.text for row in open_table(path).rows()] == [t for t, _ in rows] * 20 + [""]


def test_a_document_with_a_stray_byte_is_not_garbled(write, tmp_path):
    write("a/1.txt", FRENCH[0][0])
    write("b/2.txt", FRENCH[1][0].encode() + b"\nit\x92s")
    corpus = read_corpus(tmp_path)
    assert list(corpus.texts) == [FRENCH[0][0]]
    assert "line 2 is not UTF-8" in corpus.notes[0]


def test_inspect_shows_the_layout_and_options_overrule_it(textcat, write):
    path = write("a.csv", "a~b\nwords~class\nπολύ καλά~x/y\n".encode("cp737"))
    options = ["--encoding", "cp737", "--delimiter", "~", "--header", "2", "--label-separator", "/"]
    found = json.loads(textcat("inspect", path, *options, "--json").stdout)
    assert found["example"] == {"id": "1", "labels": ["x", "y"], "text": "πολύ καλά"}
    [layout] = found["layouts"]
    assert layout.items() >= {"encoding": "cp737", "delimiter": "~", "header": 2}.items()
    lines = [line.split() for line in textcat("inspect", path, *options).stdout.splitlines()]
    assert ["delimiter", "'~'", "--delimiter"] in lines
    assert ["between", "labels", "'/'", "--label-separator"] in lines


@pytest.mark.parametrize("option", ["--encoding rot13", "--delimiter ab", "--header -1"])
def test_a_bad_option_is_wrong_usage(option, textcat, write):
    done = textcat("inspect", write("a.csv", table(FRENCH)), *option.split(), status=2)
    assert option.split()[0] in done.stderr


def test_no_header(write, documents):
    path = write("a.csv", "text,label\nsome other text,b\n")
    read = documents(path, header=0, text_columns=("1",), label_columns=("2",))
    assert read == [("text", ["label"]), ("some other text", ["b"])]


@pytest.mark.parametrize(
    "content",
    [
        "text,label\n'tis the season,a\nthe dogs' dinner,b\n",
        "text,label\n'Quoted' he said,a\n'Alone',b\nplain words,a\nmore words,b\nyet more,b\n",
    ],
)
def test_an_apostrophe_is_no_quote(content, write, documents):
    rows = [line.split(",") for line in content.splitlines()[1:]]
    assert documents(write("a.csv", content)) == [(text, [label]) for text, label in rows]


NO_TABLES = {
    "a.bib": "@article{note1,\ntitle = {Case note, 1},\nkeywords = {billing, login},\n}\n" * 30,
    "a.ris": "TY  - JOUR\nAU  - Lee, Ann\nTI  - Wheat, corn\nKW  - grain\nER  - \n" * 30,
    "a.yml": 'version: "3.1"\nnlu:\n' + "- intent: bill\n  examples: |\n    - paid, twice\n" * 30,
    "a.xml": "<docs>\n" + '  <doc label="a,b">Wheat rose, again</doc>\n' * 30 + "</docs>\n",
}


@pytest.mark.parametrize("suffix", ["", ".txt"])
@pytest.mark.parametrize("name", NO_TABLES)
def test_what_is_no_table_is_refused_as_such(name, suffix, write):
    with pytest.raises(CorpusError, match=r"(not a table|one document).* folder for each category"):
        read_corpus(write(name + suffix, NO_TABLES[name]))


def test_title_rows_that_look_like_yaml(write, documents):
    assert documents(write("a.txt", "Report: May\nAuthor: Ann\n" + table(FRENCH))) == FRENCH


@pytest.mark.parametrize(
    "cell", ['{"a": {"b": 2}, "c": "d"}', '["a", "b', "login}", "<li>a</li><li>b</li>", "x [a"]
)
def test_fragments_of_json_or_markup_are_no_labels(cell, write, documents):
    rows = [{"text": "one text", "label": cell}, {"text": "two texts", "label": "b"}]
    path = write("a.json", json.dumps(rows))
    with pytest.raises(CorpusError, match="holds JSON or markup"):
        read_corpus(path)
    assert documents(path, label_separator="none")[0] == ("one text", [cell])


@pytest.mark.parametrize("label", ["[draft]", "<none>", ":-]", "size > 5", '12" pipe', "a[i]"])
def test_brackets_in_a_name_are_no_fragments(label, write):
    rows = [{"text": "one text", "label": label}, {"text": "two texts", "label": "b"}]
    assert read_corpus(write("a.json", json.dumps(rows))).labels[0] == (label,)


def workbook(path, cell, value="a note"):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(table(FRENCH * 10).splitlines()):
            sheet.write_row(number, 0, row.split(","))
        sheet.write(cell, value, book.add_format({"bold": True}))
    return path


def test_far_off_cells(tmp_path, documents):
    path = workbook(tmp_path / "a.xlsx", "XFD6")
    assert (documents(path), len(open_table(path).columns)) == (FRENCH * 10, 3)
    assert documents(workbook(tmp_path / "b.xlsx", "XFD1048576", None)) == FRENCH * 10
    with pytest.raises(CorpusError, match="reaches column 91 and row 1,048,576; delete"):
        read_corpus(workbook(tmp_path / "c.xlsx", "CM1048576"))


def test_a_far_off_cell_in_ods(tmp_path, documents):
    def row(*texts, before=""):
        cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        cells = before + "".join(map(cell.format, texts)) + gap(1000)
        return f"<table:table-row>{cells}</table:table-row>"

    def gap(cells):
        return f'<table:table-cell table:number-columns-repeated="{cells}"/>'

    def saved(last):
        rows = "".join(row(*line.split(",")) for line in table(FRENCH).splitlines())
        rows += f'<table:table-row table:number-rows-repeated="999999">{gap(9)}</table:table-row>'
        with ZipFile(tmp_path / "a.ods", "w") as file:
            file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            file.writestr("META-INF/manifest.xml", "<manifest/>")
            columns = '<table:table-column table:number-columns-repeated="16384"/>'
            sheet = f'<table:table table:name="a">{columns}{rows}{last}</table:table>'
            file.writestr("content.xml", f"<office:body>{sheet}</office:body>")
        return tmp_path / "a.ods"

    assert documents(saved("")) == FRENCH
    with pytest.raises(CorpusError, match="nearly empty, yet reaches column 92 and row 1,000,003"):
        read_corpus(saved(row("a note", before=gap(91))))


@pytest.mark.parametrize(
    ("trained", "given", "expected"),
    [
        (("Issue", "meta.topic"), (), "printer\nink"),
        (("issue", "gone"), (), "a longer reply"),
        (("issue",), ("meta.topic",), "ink"),
    ],
)
def test_a_models_text_columns_are_used_if_all_are_there(trained, given, expected, write):
    row = {"issue": "printer", "text": "a longer reply", "meta": {"topic": "ink"}}
    options = ReadOptions(text_columns=given, preferred_text_columns=trained)
    assert next(open_table(write("a.jsonl", json.dumps(row)), options).rows()).text == expected

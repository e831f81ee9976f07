"""Finding the text and the labels among other columns, or asking."""

# ruff: noqa: E501
import csv
import json

import pytest

from textcat.corpus.options import ReadOptions
from textcat.corpus.read import read_corpus
from textcat.errors import CorpusError

ROWS = 40
KINDS = {
    "body": lambda n: f"My order {n} came late, and nobody has answered my letters about it.",
    "title": lambda n: f"Late order {n}",
    "reply": lambda n: ["Re: invoice", "Re: parcel"][n % 2],
    "note": lambda n: f"checked again on day {n}",
    "chinese": lambda n: f"我的订单{n}迟到了，而且没有人回复我的邮件",
    "query": lambda n: f"shoes{n} red",
    "label": lambda n: ["billing", "late delivery", "login"][n % 3],
    "level": lambda n: ["high", "low"][n % 2],
    "code": lambda n: str(n % 4),
    "serial": lambda n: str(100 + n),
    "ticket": lambda n: f"T-{n}",
    "person": lambda n: ["Ann B. Lee", "Omar Haddad", "Li Na"][n % 3],
    "date": lambda n: f"2024-01-{n % 9 + 1:02}",
    "url": lambda n: f"https://example.org/{n}",
    "ratio": lambda n: f"0.{n % 3 + 1}",
    "flag": lambda n: str(n % 2),
    "truth": lambda n: str(n % 3 == 0),
    "yes": lambda n: ["Yes", "No"][n % 2],
    "mime": lambda n: ["text/html", "text/plain; charset=utf-8"][n % 2],
    "count": lambda n: str(n % 2 if n % 10 else 7),
    "zero": lambda n: "0",
    "blank": lambda n: "",
}


@pytest.fixture
def table(tmp_path):
    """From "Name:kind, ...", with no header where there are no names."""

    def table(columns):
        names, _, kinds = zip(*(c.rpartition(":") for c in columns.split(", ")), strict=True)
        with (tmp_path / "a.csv").open("w", encoding="utf-8", newline="") as file:
            rows = [[KINDS[kind](n) for kind in kinds] for n in range(ROWS)]
            csv.writer(file).writerows([names] * any(names) + rows)
        return tmp_path / "a.csv"

    return table


def cells(kinds, n):
    return [KINDS[kind](n) for kind in kinds.split()]


@pytest.mark.parametrize(
    ("columns", "text", "labels"),
    [
        ("id:serial, date:date, author:person, body:body, title:title, tags:label", "title body", "label"),
        ("Ticket ID:ticket, Subject:title, Description:body, Priority:level, Category:label", "title body", "label"),
        ("Ticket Subject:title, Ticket Description:body, Ticket Type:label, Status:level", "title body", "label"),
        ("Issue key:ticket, Summary:title, Description:body, Labels:label, Labels:level", "title body", "label level"),
        ("text:body, label:code, label_text:label", "body", "code"),
        ("text:body, labels:label, category:level, notes:note", "body", "label"),
        ("text:body, tag 1:label, tag 2:level, tag 3:blank", "body", "label level"),
        ("text:body, category:label, urgent:flag, closed:zero", "body", "label"),
        ("text:body, num_tags:code, area:label", "body", "label"),
        ("text:body, has_label:flag, area:label", "body", "label"),
        ("text:body, spam:flag", "body", "flag"),
        ("text:body, label:flag, seen:flag", "body", "flag"),
        ("subject:reply, body:body, tags:label", "reply body", "label"),
        ("subject:level, body:body, tags:label", "body", "label"),
        ("text:body, subject:label", "body", "label"),
        ("text:body, team:label, url:url, share:ratio, user_id:code, created:date", "body", "label"),
        ("description:body, comment:note, topic:label", "body", "label"),
        ("review_text:body, reviewer:person, sentiment:level", "body", "level"),
        ("email:body, label:label", "body", "label"),
        ("headline:title, link:url, category:label, blurb:body", "title body", "label"),
        ("title:title, abstract:body, categories:label", "title body", "label"),
        ("sku:ticket, product name:title, category:label", "title", "label"),
        ("title:title, tags:label", "title", "label"),
        ("document:url, excerpt:body, class:code", "body", "code"),
        ("Betreff:title, Nachricht:body, Priorität:level, Kategorie:label", "title body", "label"),
        ("Título:title, Descripción:body, Fecha:date, Categoría:label", "title body", "label"),
        ("编号:serial, 内容:chinese, 标签:label", "chinese", "label"),
        ("投诉:chinese, 部门:label", "chinese", "label"),
        ("panasz:body, dátum:date, osztály:label", "body", "label"),
        ("keresés:query, osztály:label", "query", "label"),
        (":serial, text:body, y:code", "body", "code"),
        ("id:serial, content:mime, description:body, tags:label", "body", "label"),
        ("content:level, text:body, tags:label", "body", "label"),
        ("description:title, Resolution:body, tags:label", "title", "label"),
        ("text:note, Agent message:body, tags:label", "note", "label"),
        ("id:serial, response:body, tags:label", "body", "label"),
        ("text:body, label:label, :note", "body", "label"),
        ("label, body", "body", "label"),
        ("body, code, ticket", "body", "code"),
        ("serial, date, chinese, label", "chinese", "label"),
    ],
)  # fmt: skip
def test_found(columns, text, labels, table, documents):
    expected = [("\n".join(cells(text, n)), sorted(cells(labels, n))) for n in range(ROWS)]
    assert documents(table(columns)) == expected


@pytest.mark.parametrize(
    ("columns", "option"),
    [
        ("text:body, category:label, tags:level", "--label-column"),
        ("text:body, team:label, mood:level", "--label-column"),
        ("text:body, team:label, urgent:flag, closed:zero", "--label-column"),
        ("text:body, topic:label, a:flag, b:flag, c:zero", "--label-column"),
        (
            "text:body, Issue Type:label, Resolved:yes, Escalated:yes, SLA breached:yes",
            "--label-column",
        ),
        ("text:body, area:label, resolved:flag, escalated:flag, breached:zero", "--label-column"),
        ("id:serial, Summary:title, Issue:note, Resolution:body, tags:label", "--text-column"),
        ("subject:title, response_text:body, tags:label", "--text-column"),
        ("content:mime, panasz:body, tags:label", "--text-column"),
        ("text:body, author:person", "--label-column"),
        ("text:body, priority:level, date:date", "--label-column"),
        ("text:body, ref:ticket", "--label-column"),
        ("panasz:body, válasz:note, label:label", "--text-column"),
        ("panasz:body, comment:note, label:label", "--text-column"),
        ("sku:ticket, label:label", "--text-column"),
        ("id:serial, url:url, label:label", "--text-column"),
        ("code, note, body", "--text-column"),
    ],
)
def test_ambiguous(columns, option, table):
    with pytest.raises(CorpusError, match=f"a.csv.*{option}"):
        read_corpus(table(columns))


def test_options_take_names_in_any_case_or_numbers(table):
    options = ReadOptions(text_columns=("B", "1"), label_columns=("c", "d"), id_column="e")
    corpus = read_corpus(table("a:body, b:note, c:label, d:level, e:url"), options=options)
    assert corpus.texts[0] == "\n".join(cells("note body", 0))
    assert (corpus.ids[0], corpus.labels[0]) == ("https://example.org/0", ("billing", "high"))


def test_headerless_tables_take_numbers(table, documents):
    read = documents(table("code, note, body"), text_columns=("3",), label_columns=("1",))
    assert read == [(KINDS["body"](n), [KINDS["code"](n)]) for n in range(ROWS)]


def test_wrong_options_are_refused(table):
    path = table("text:body, labels:label")
    with pytest.raises(CorpusError, match=r"no column 'tags'.*'text', 'labels'"):
        read_corpus(path, options=ReadOptions(label_columns=("tags",)))
    with pytest.raises(CorpusError, match="both text and labels"):
        read_corpus(path, options=ReadOptions(text_columns=("2",), label_columns=("labels",)))


def test_it_says_what_it_read_as_what(table):
    corpus = read_corpus(table("ticket_id:ticket, title:title, body:body, by:person, tags:label"))
    assert corpus.description.endswith(
        "a.csv as CSV with text from 'title' + 'body', ids from 'ticket_id', labels from 'tags'"
    )
    assert corpus.notes == ["columns not used: 'by'"]


@pytest.mark.parametrize("name", ["Ticket #", "Case#", "#", "Ticket No.", "Case number"])
def test_a_numbering_column_holds_the_ids(write, name):
    rows = f"{name},text,C#,F#\n1041,wheat rose,1,0\n1042,oil fell,0,1\n"
    corpus = read_corpus(write("a.csv", rows))
    assert (corpus.ids, corpus.labels) == (["1041", "1042"], [("C#",), ("F#",)])


def test_one_hot_labels_may_have_any_name(write, documents):
    path = write(
        "a.csv", "id,text,class,title,7\n1,one text,1,0,0\n2,two texts,0,1,1\n3,x y,0,0,0\n"
    )
    assert [labels for _, labels in documents(path)] == [["class"], ["7", "title"], []]


def test_many_flags_beside_a_column_that_repeats_are_the_labels(table):
    path = table("text:body, forum:label, " + ", ".join(f"{name}:flag" for name in "abcdef"))
    assert read_corpus(path).label_names == tuple("abcdef")


def test_flags_named_as_labels_leave_out_other_flags(table):
    path = table("text:body, label_a:flag, label_b:zero, is_verified:flag")
    assert read_corpus(path).label_names == ("label_a",)


def test_a_slip_in_a_one_hot_column_is_reported(write):
    rows = "".join(f"text number {n},{n % 2},{'?' if n == 7 else 1},0\n" for n in range(20))
    with pytest.raises(CorpusError, match=r"line 9: '\?' in the label column 'b'"):
        read_corpus(write("a.csv", "text,a,b,c\n" + rows))


def test_a_table_sorted_by_label_is_judged_by_all_its_rows(write):
    rows = "".join(f"this is text {n},{'ab'[n // 1500]},shop\n" for n in range(3000))
    assert read_corpus(write("a.csv", "text,osztály,hely\n" + rows)).label_names == ("a", "b")


def test_keys_that_only_late_rows_have(write, documents):
    late = [{"title": "Late", "text": "last", "labels": ["a"]}, {"body": "other", "labels": []}]
    lines = "\n".join(map(json.dumps, [{"text": f"text {n}"} for n in range(2000)] + late))
    assert documents(write("a.jsonl", lines)) == [("Late\nlast", ["a"]), ("other", [])]


def test_a_split_column(write):
    content = "text,label,split\none text,a,train\ntwo texts,b,dev\nthree texts,a,test\n"
    assert read_corpus(write("a.csv", content)).test_part().texts[:] == ["three texts"]


def test_a_first_row_labelled_like_a_column_is_data(write):
    rows = ["question\tHow?", "comment\tThat is a fine day", "question\tIs it going to rain today"]
    assert len(read_corpus(write("a.tsv", "\n".join(rows)))) == 3


@pytest.mark.parametrize(
    "other",
    ["annotator:flag", "rater_id:flag", "Fold:flag", "is_test:flag", "unclear:truth", "likes:count", "n_labels:code"],
)  # fmt: skip
def test_bookkeeping_beside_flags_is_no_label(other, table):
    corpus = read_corpus(
        table(f"id:serial, text:body, {other}, date:flag, card_id:flag, test:flag")
    )
    assert corpus.label_names == ("card_id", "date", "test")
    assert f"columns not used: '{other.partition(':')[0]}'" in corpus.notes


@pytest.mark.parametrize("id", ["id", "Ticket ID", ""])
def test_a_row_for_each_label(id, write):
    rows = f"{id},text,tag\n1,late box,post\n2,bad bill,money\n1,late box,delay\n3,late box,box\n"
    corpus = read_corpus(write("a.csv", rows))
    assert corpus.labels == [("post", "delay"), ("money",), ("box",)]
    assert any("1 row joined" in note and "line 4" in note for note in corpus.notes)


@pytest.mark.parametrize(
    "rows",
    [
        "id,text,annotator,tag\n1,late box,Ann,post\n1,late box,Bo,delay\n",
        "id,text,tag\n,late box,post\n,late box,delay\n",
        "text,tag\nlate box,post\nlate box,delay\n",
    ],
)
def test_rows_that_may_be_second_opinions_stay_apart(rows, write):
    assert read_corpus(write("a.csv", rows)).labels == [("post",), ("delay",)]


@pytest.mark.parametrize("delimiter", "\t;,|")
@pytest.mark.parametrize("mark", ";,|")
@pytest.mark.parametrize("top", ["", "text{}labels\n", "Export, May\ntext{}labels\n"])
def test_the_mark_between_labels_is_not_the_delimiter(delimiter, mark, top, tmp_path, documents):
    rows = [(KINDS["body"](n), sorted(cells("label level", n))) for n in range(ROWS)]
    with (tmp_path / "a.csv").open("w", newline="") as file:
        file.write(top.format(delimiter))
        csv.writer(file, delimiter=delimiter).writerows((t, mark.join(names)) for t, names in rows)
    assert documents(tmp_path / "a.csv") == rows

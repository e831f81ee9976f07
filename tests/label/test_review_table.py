import pytest
from hypothesis import given
from hypothesis import strategies as st

from textcat.corpus import review_table as table

AWKWARD = st.text("ab1;|,\"\\' =+-@\t\n\r_é") | st.text()


@given(st.lists(AWKWARD.filter(bool)))
def test_any_labels_survive_a_csv_cell(labels):
    cell = table.escape_cell(table.labels_to_cell(labels))
    assert table.labels_from_cell(table.unescape_cell(cell)) == labels


@given(AWKWARD)
def test_any_cell_is_unescaped_and_parsed(text):
    assert table.unescape_cell(table.escape_cell(text)) == text
    assert all(table.labels_from_cell(text))


@pytest.mark.parametrize("text", ["=SUM(A1)", "+A1", "-1+A1", "@x", "\t=1", " =1", "'=1"])
def test_formulas_are_escaped(text):
    assert table.escape_cell(text) == "'" + text


@pytest.mark.parametrize("text", ["-5", "-1.5e3", "'tis", "a=b", ""])
def test_other_cells_are_left_alone(text):
    assert table.escape_cell(text) == text


def test_only_labels_that_a_spreadsheet_would_change_are_quoted():
    labels = ["c++", "new york", "007", "TRUE", "Mar-1", "a, b"]
    assert table.labels_to_cell(labels) == 'c++; new york; "007"; "TRUE"; "Mar-1"; "a, b"'


@pytest.mark.parametrize("cell", ["a;b", " a , b ;", "a|b", "a\nb", '"a"; b'])
def test_labels_as_people_type_them(cell):
    assert table.labels_from_cell(cell) == ["a", "b"]


def test_the_check_follows_the_set_of_labels():
    assert table.labels_check("a; b") == table.labels_check('b,"a"')
    assert len(set(map(table.labels_check, ["a; b", "a", '"a; b"', "A; b", ""]))) == 5


@given(st.lists(st.sampled_from(["text", "Labels", "id", "hash", "textcat_hash", "textcat7_id"])))
def test_our_columns_are_new_and_are_found_again(header):
    for _ in range(3):
        ours = table.our_columns(header)
        assert not {name.casefold() for name in header} & {*ours.values()}
        header = [*header, *ours.values()]
        assert table.find_columns(header) == {name: [column] for name, column in ours.items()}


def test_the_hash_follows_the_words_alone():
    assert table.text_hash("café au\nlait") == table.text_hash(" cafe\u0301 au\r\nlait\n")
    assert table.text_hash("café au lait") != table.text_hash("café au lit")
    assert table.text_hash("").startswith("h")


@given(st.text(), st.integers(1, 10**6), st.lists(st.text()))
def test_a_row_source_is_parsed_back(path, row, columns):
    [source] = table.row_sources(path, [row], columns)
    assert table.parse_row_source(source) == (path, row, columns)

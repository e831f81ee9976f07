import gzip
import io
import tarfile

import pytest

from textcat.corpus import files
from textcat.corpus.options import ReadOptions
from textcat.corpus.read import read_corpus
from textcat.corpus.reuters import parse_stories
from textcat.errors import CorpusError


def story(id, topics="", text="<TEXT><BODY>news</BODY></TEXT>", side="TRAIN", indexed="YES"):
    tags = "".join(f"<D>{topic}</D>" for topic in topics.split())
    return (
        f'<REUTERS TOPICS="{indexed}" LEWISSPLIT="{side}" OLDID="9" NEWID="{id}">\n'
        f"<DATE>1987</DATE><TOPICS>{tags}</TOPICS><PLACES><D>usa</D></PLACES>\n"
        f"<UNKNOWN>BC-WHEAT</UNKNOWN>{text}\n</REUTERS>\n"
    ).encode("latin-1")


def archive(files):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz") as tar:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(data, str):
                member.type, member.linkname, data = tarfile.SYMTYPE, data, b""
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return out.getvalue()


FILES = {
    "b.sgm": story(4, "wheat", side="TEST") + story(5, "ship", side="NOT-USED"),
    "a.sgm": story(1, "wheat corn wheat") + story(2) + story(3, "earn", indexed="NO"),
}


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (
            "<TEXT>&#2;<AUTHOR>By Ann</AUTHOR><TITLE>A &lt;B></TITLE><DATELINE>ROME</DATELINE>"
            "<BODY>Z\xfcrich &amp;\x7f co&#3;</BODY></TEXT>",
            "A <B>\nZürich & co",
        ),
        ('<TEXT TYPE="BRIEF">***<TITLE>FLASH\n</TITLE>Blah blah blah.</TEXT>', "FLASH"),
        ('<TEXT TYPE="UNPROC">&#2;\nA TABLE\n 1 2&#3;</TEXT>', "A TABLE\n 1 2"),
    ],
)
def test_text_is_title_and_body_only(markup, text):
    assert [(s.id, s.text) for s in parse_stories(story(7, "corn", markup), "x")] == [("7", text)]


def test_a_folder_an_archive_and_files_are_the_same(write, tmp_path):
    files = [write(f"loose/{name}", FILES[name]) for name in sorted(FILES)]
    packed = write("packed/r.tar.gz", archive(FILES | {"README.txt": b"about"}))
    for paths in [files, [tmp_path / "loose"], [packed], [packed.parent]]:
        corpus = read_corpus(*paths)
        assert (corpus.ids, corpus.documents_read) == (["1", "4"], 5)
        assert corpus.training_part().labels == [("wheat", "corn")]
    assert list(packed.parent.iterdir()) == [packed]


def test_a_file_of_test_stories_has_no_split(write):
    corpus = read_corpus(write("b.sgm", FILES["b.sgm"]))
    assert (corpus.training_part().ids, corpus.test_part()) == (["4"], None)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.sgm", b"", "holds no <REUTERS> story"),
        ("a.sgm", FILES["a.sgm"][:-30], "line 9: .*cut short"),
        ("a.sgm", story(1) + b"<REUT", "cut short"),
        ("a.sgm", story(1)[:-12] + story(2), "line 1: .*cut short"),
        ("a.sgm", story(1).replace(b"</BODY>", b""), "no </BODY>"),
        ("a.sgm", story(1), "no labelled document"),
        ("a.tar.gz", archive(FILES)[:-9], "cut short"),
        ("a.tar.gz", b"not an archive", "damaged"),
        ("a.tar.gz", archive({"a.txt": b"text"}), "no .sgm file"),
        ("a.tar.gz", archive(FILES | {"c.sgm": "../c.sgm"}), "link or device in place of 'c.sgm'"),
        ("a.tar", gzip.decompress(archive(FILES)) * 2, "more follows"),
    ],
    ids=range(11),
)
def test_bad_files(name, content, message, write):
    with pytest.raises(CorpusError, match=f"{name}.*{message}"):
        read_corpus(write(name, content))


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ["Prices in Zürich rose", "Tromsø", "São Tomé", "Þórshöfn"])
def test_a_file_saved_in_another_encoding(encoding, text, write):
    markup = story(1, "corn", f"<TEXT><BODY>{text}</BODY></TEXT>").decode("latin-1")
    assert read_corpus(write("a.sgm", markup.encode(encoding))).texts[0] == text


def test_an_archives_paths_lead_nowhere(write, tmp_path, textcat):
    names = ["../a.sgm", str(tmp_path / "b.sgm"), "up/c.sgm"]
    packed = write("in/r.tgz", archive({"up": ".."} | {n: story(n, "corn") for n in names}))
    assert read_corpus(packed).ids == names
    textcat("inspect", packed, cwd=packed.parent)
    assert sorted(tmp_path.rglob("*")) == [packed.parent, packed]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.sgm.gz", gzip.compress(story(1, "corn") + b" " * 2**21)),
        ("a.tgz", archive({"a.sgm": b" " * 2**21})),
        ("a.tgz", archive({"a" * 2**22: b""})[:-200]),
        ("a.tgz", archive(dict.fromkeys("abcd", b""))),
    ],
    ids=["one file", "a member", "a header", "many members"],
)
def test_unpacking_stops_at_the_limit(name, content, write, monkeypatch):
    monkeypatch.setattr(files, "MAX_IN_MEMORY", files.MB)
    monkeypatch.setattr(files, "MAX_MEMBERS", 3)
    with pytest.raises(CorpusError, match="over the limit of 1 MB"):
        read_corpus(write(name, content))


def test_subset_is_only_for_reuters(write):
    with pytest.raises(CorpusError, match="is not Reuters-21578"):
        read_corpus(write("a.csv", "text,label\na b,c\n"), options=ReadOptions(subset="apte90"))

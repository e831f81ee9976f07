import io
import socket
import zipfile
from pathlib import Path

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.extract.samples import (
    BINARY,
    OOXML,
    WORD,
    compound_file,
    docx,
    epub,
    lines,
    mail,
    mbox,
    odt,
    outlook,
    paragraph,
    pdf,
    pptx,
    read,
    relations,
    story,
    tarred,
    words,
    zipped,
)
from textcat.corpus.extract.decode import encoding_of
from textcat.corpus.extract.documents import (
    read_files,
)
from textcat.corpus.extract.formats import FORMATS, OFFICE

FRENCH = "Le café était très bon, et la récolte de blé a coûté 15 € à la société cette année."
STRICT = 'xmlns:w="http://purl.oclc.org/ooxml/wordprocessingml/main"'
BOX = f"<w:txbxContent>{paragraph('boxed wheat')}</w:txbxContent>"
# Word stores a text box twice, for programs of two ages.
TEXT_BOX = (
    f'<w:p><w:r><mc:AlternateContent xmlns:mc="{OOXML}/markup-compatibility/2006" '
    'xmlns:wps="http://schemas.microsoft.com/office/word/2010/wordprocessingShape">'
    f'<mc:Choice Requires="wps"><w:drawing>{BOX}</w:drawing></mc:Choice>'
    f"<mc:Fallback><w:pict>{BOX}</w:pict></mc:Fallback></mc:AlternateContent></w:r></w:p>"
)
NOTE = '<w:p><w:r><w:footnoteReference w:id="2"/></w:r></w:p>'
NOTES = f'<w:footnotes {WORD}><w:footnote w:id="2">{paragraph("oil")}</w:footnote></w:footnotes>'


def workbook(*rows):
    with xlsxwriter.Workbook(buffer := io.BytesIO(), {"in_memory": True}) as book:
        for row in rows:
            book.add_worksheet("abcdef"[len(book.worksheets())]).write_row(0, 0, row)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("raw_text.pdf", "Sample text is hard."),
        ("raw_text.rtf", "Sample text is hard."),
        ("header-test-doc.pdf", "Here is a lovely sentences."),
        ("paragraphs_and_tables.docx", "INNER TABLE!"),
        ("fake-html-cp1252.html", "Die schöne Frau hat einen Kaffee"),
        ("raw_text.odt", "Sample OppenOffice Writer file"),
    ],
)
def test_real_documents_yield_their_phrases(data, name, phrase):
    [(_, document)] = read_files([data / "documents" / name])
    assert phrase in " ".join(document.text.split())


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *[(FRENCH, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")],
        ("Only plain letters are in this one.", "utf-16-be"),
        ("Цены на пшеницу выросли после засухи на юге страны.", "cp1251"),
        ("干ばつの影響で小麦の価格が上昇しました。", "shift_jis"),
        ("干ばつの影響で小麦の価格が上昇しました。", "iso2022_jp"),
        ("1+1-2 ~{ wheat\x03", "ascii"),
    ],
)
def test_common_encodings(text, encoding):
    assert words(text.encode(encoding), "a.txt") == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("padding", [2**20 - 7, 2**20 + 100])
def test_first_accent_after_a_megabyte(encoding, padding):
    data = b" " * padding + FRENCH.encode(encoding)
    assert words(data, "a.txt") == FRENCH
    assert data.decode(encoding_of(data)).strip() == FRENCH


READABLE = {
    "page.HTML": (
        b"<title>Oil</title><style>p{color:red}</style><script>var x</script><!-- no -->"
        b"<p>un<b>like</b>ly &amp;</p><p>so</p><table><tr><td>a<td>b</table>c<br>d",
        "Oil unlikely & so a b c d",
    ),
    "fragment.htm": (b"just <i>words</i>", "just words"),
    "declared.html": (
        b'<meta charset="iso-8859-7">' + b" " * 9000 + "<p>ναι".encode("iso-8859-7"),
        "ναι",
    ),
    "saved-page.txt": (b"<!DOCTYPE html><script>var x</script>wheat", "wheat"),
    "split.Pdf": (pdf(lines("the wheat har-", "vest failed")), "the wheat harvest failed"),
    "pdf-with-no-extension": (pdf(lines("wheat")), "wheat"),
    "late-charset.html": (
        b'<meta charset="gb2312"><script>'
        + b"var a=1;\n" * 999
        + "</script>小麦出口".encode("gbk"),
        "小麦出口",
    ),
    "stale-charset.html": ('<meta charset="iso-8859-1">blé'.encode(), "blé"),
    "not-utf-16.html": (b'<meta charset="utf-16"><p>wheat', "wheat"),
    "empty-script.xhtml": (
        b'<?xml version="1.0"?><html><head><script src="a.js"/></head><body><p>Wheat</p></body>',
        "Wheat",
    ),
    "declared.xml": (
        '<?xml version="1.0" encoding="koi8-r"?><a id="7" t="b c"><b>да</b>&amp;</a>'.encode(
            "koi8-r"
        ),
        "b c да &",
    ),
    "malformed.xml": (b"<a>wheat", "<a>wheat"),
    "colour-codes.txt": (b"\x1b[31mERROR\x1b[0m wheat\n" * 2, "ERROR wheat ERROR wheat"),
    "rows.jsonl": (b'{"text": "\\u5c0f\\n\\"a\\"", "n": 1}\n{"tags": ["oil"]}', '小 "a" oil'),
    "rows.csv": (b"wheat,oil", "wheat,oil"),
    "tabs.xls": (b"wheat\toil", "wheat oil"),
    "sheets.xlsx": (workbook(["wheat", 7], ["oil"]), "a wheat 7 b oil"),
    "slides.pptx": (pptx("wheat", "oil"), "wheat oil"),
    "book.epub": (epub('<p>wh<b>eat</b> <a href="http://a.example">oil</a></p>'), "wheat oil"),
    "runs.docx": (docx(paragraph("whe", "at")), "wheat"),
    "docx-with-no-extension": (docx(paragraph("wheat")), "wheat"),
    "docx-named.doc": (docx(paragraph("wheat")), "wheat"),
    "strict.docx": (docx(paragraph("Wheat exports rose"), spaces=STRICT), "Wheat exports rose"),
    "textbox.docx": (docx(TEXT_BOX + paragraph("After")), "boxed wheat After"),
    "web.docx": (
        docx(
            paragraph("wheat") + NOTE,
            {
                "word/footer1.xml": f"<w:ftr {WORD}>{paragraph('foot')}</w:ftr>",
                "word/header1.xml": f"<w:hdr {WORD}>{paragraph('he', 'ad')}</w:hdr>",
                "word/footnotes.xml": NOTES,
                "word/_rels/document2.xml.rels": relations(footnotes="footnotes.xml"),
            },
            main="word/document2.xml",
        ),
        "wheat oil head foot",
    ),
    "table.odt": (
        odt(
            "<text:tracked-changes><text:p>deleted</text:p></text:tracked-changes>"
            "<text:h>Oil</text:h><text:p>wh<text:span>eat</text:span><text:s/>rose</text:p>"
            "<table:table><table:table-row><table:table-cell><text:p>a</text:p></table:table-cell>"
            "<table:table-cell><text:p>b</text:p></table:table-cell></table:table-row></table:table>"
            "<text:list><text:list-item><text:p>c</text:p></text:list-item></text:list>"
        ),
        "Oil wheat rose a b c",
    ),
    "accents.rtf": (rb"{\rtf1\ansi\ansicpg1252 caf\'e9 \u-10179?\u-8704?\par oil}", "café 😀 oil"),
    "russian.rtf": (rb"{\rtf1\ansi\ansicpg1251 \'e4" + b"\xe0}", "да"),
    "picture.rtf": (rb"{\rtf1 a {\pict\pngblip " + b"0a1b\r\n" * 999 + b"}face}", "a face"),
    "sjis-mixed.rtf": (
        rb"{\rtf1\ansi\ansicpg932{\fonttbl{\f0\fcharset128 G;}}\f0 \'83A\'83\'81\'83\'8a\'83J}",
        "アメリカ",
    ),
    "both.eml": (mail("wheat rose", "<p>wheat rose</p>"), "Récolte wheat rose"),
    "note.msg": (compound_file(outlook({"1000001F": "wheat"})), "wheat"),
    "one.mbox": (mbox(mail("wheat")), "Récolte wheat"),
    "one.zip": (zipped({"a.txt": "wheat"}), "wheat"),
    "one.tar": (tarred({"a.txt": b"wheat"}), "wheat"),
    "article.001": (b"wheat", "wheat"),
}


@pytest.mark.parametrize("name", READABLE)
def test_text_of_each_format(name):
    data, text = READABLE[name]
    assert words(data, name) == text


LOCKED = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>/ID[(a)(a)]"
UNREADABLE = {
    "nothing.txt": (b"", "empty", "empty"),
    "blank.json": (b'{"text": "", "n": 1}', "empty", "no text"),
    "blank.txt": (b" \n", "empty", "no text"),
    "scan.pdf": (pdf(""), "empty", "--ocr"),
    "locked.pdf": (pdf(lines("wheat"), trailer=LOCKED), "error", "password"),
    "locked.docx": (
        compound_file({"EncryptedPackage": BINARY, "EncryptionInfo": b"a"}),
        "error",
        "password",
    ),
    "locked.odt": (odt("", "<manifest:encryption-data/>"), "error", "password"),
    "cut.pdf": (pdf(lines("wheat"))[:40], "error", "damaged"),
    "cut.docx": (READABLE["runs.docx"][0][:60], "error", "damaged"),
    "other.docx": (zipped({"a": "b"}), "error", "damaged"),
    "cut.odt": (odt("")[:60], "error", "damaged"),
    "cut.rtf": (rb"{\rtf1\ansi {\b wheat", "error", "cut short"),
    "deep.html": (b"<DIV>" * 10_001, "error", "nested"),
    "deep.odt": (odt("<text:span>" * 2000 + "</text:span>" * 2000), "error", "nested"),
    "binary.rtf": (BINARY, "error", "damaged"),
    "undivided.eml": (b"Subject: a\nContent-Type: multipart/mixed\n\nwheat", "error", "boundary"),
    "binary.eml": (BINARY, "error", "binary"),
    "binary.txt": (BINARY, "error", "binary"),
    "binary": (BINARY, "skipped", "binary"),
    "photo.JPG": (b"\xff\xd8\xff", "skipped", "image"),
    "drawing.svg": (b"<svg/>", "skipped", "image"),
    "program.jar": (zipped({"a.txt": "a"}), "skipped", "no format"),
    "Thumbs.db": (compound_file({"1": BINARY}), "skipped", "no format"),
    "files.7z": (b"7z", "skipped", "unpack"),
    "stray-byte.log": (FRENCH.encode() + b"\xff", "error", "line 1"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_status_and_reason_of_unreadable_files(name):
    data, status, reason = UNREADABLE[name]
    [document] = read(data, name)
    assert (document.status, document.text) == (status, "")
    assert reason in document.reason


def test_stories_have_their_own_ids_and_survive_later_damage(tmp_path):
    path = tmp_path / "news.SGM"
    path.write_bytes(story(7, "wheat") + story(8, "") + story(9, "oil")[:-20])
    assert [(id, found.status, found.text) for id, found in read_files([path])] == [
        (f"{path}#7", "ok", "wheat"),
        (f"{path}#8", "empty", ""),
        (str(path), "error", ""),
    ]


def test_missing_files_and_folders_are_errors(tmp_path):
    found = dict(read_files([tmp_path / "gone.txt", tmp_path]))
    assert "No such file" in found[str(tmp_path / "gone.txt")].reason
    assert "folder" in found[str(tmp_path)].reason


@pytest.mark.parametrize(
    ("name", "start", "size", "status", "reason"),
    [
        ("word.txt", b"a" * 70_000, 50_000_000, "error", "limit of 32 MB"),
        ("huge.pdf", b"%PDF-", 10**10, "error", "limit of 512 MB"),
        ("disk", BINARY * 100, 10**10, "skipped", "binary"),
    ],
    ids=["text", "pdf", "binary"],
)
def test_huge_files_are_refused_unread(tmp_path, name, start, size, status, reason):
    with (tmp_path / name).open("wb") as file:
        file.write(start)
        file.truncate(size)
    [(_, document)] = read_files([tmp_path / name])
    assert document.status == status
    assert reason in document.reason


@pytest.mark.parametrize("extension", ["doc", "ppt", "xls"])
def test_older_office_formats(extension):
    """LibreOffice 7.4 saved these."""
    data = (Path(__file__).parent / f"files/wheat.{extension}.xz").read_bytes()
    assert words(data, f"wheat.{extension}.xz") == "Wheat exports rose blé 小麦"


@pytest.mark.parametrize("damage", [lambda part: part[:-40], lambda part: BINARY])
def test_a_damaged_sheet_is_not_passed_over(damage):
    with zipfile.ZipFile(io.BytesIO(workbook(["wheat"], ["oil"]))) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    parts["xl/worksheets/sheet2.xml"] = damage(parts["xl/worksheets/sheet2.xml"])
    [document] = read(zipped(parts), "a.xlsx")
    assert document.status == "review"
    assert "wheat" in document.text and "sheet2.xml" in document.reason


def test_a_parquet_table_is_its_texts():
    pyarrow, parquet = map(pytest.importorskip, ("pyarrow", "pyarrow.parquet"))
    parquet.write_table(pyarrow.table({"a": ["wheat", "oil"], "n": [1, 2]}), file := io.BytesIO())
    assert words(file.getvalue(), "a.parquet") == "wheat oil"


def test_markup_that_unpacks_hugely_is_refused():
    [document] = read(docx(" " * 140_000_000), "bomb.docx")
    assert document.status == "error"
    assert "unpacks to over the limit" in document.reason


def test_entities_are_neither_multiplied_nor_fetched(tmp_path):
    (tmp_path / "private").write_text("private words")
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    declared = f'<!DOCTYPE d [<!ENTITY e0 "ha">{levels}<!ENTITY f SYSTEM "{tmp_path}/private">]>'
    for entity in ("&e9;", "&f;"):
        body = f"<w:document {WORD}><w:body>{paragraph(entity)}</w:body></w:document>"
        files = {
            "a.odt": odt(f"<text:p>{entity}</text:p>", prologue=declared),
            "a.docx": docx("", {"word/document.xml": declared + body}),
            "a.xml": f"{declared}<d>{entity}</d>".encode(),
        }
        for name, data in files.items():
            [document] = read(data, name)
            assert "haha" not in document.text and "private words" not in document.text


def test_no_reader_follows_a_link_or_uploads_a_scan(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/"
        monkeypatch.setenv("FIRECRAWL_API_URL", url)
        page = f'<html><img src="{url}"/><link rel="stylesheet" href="{url}"/>wheat</html>'
        links = relations(image=url).replace("/>", ' TargetMode="External"/>')
        files = {
            "a.html": page.encode(),
            "a.xml": f'<!DOCTYPE d SYSTEM "{url}"><d>wheat</d>'.encode(),
            "a.eml": mail(html=page),
            "a.epub": epub(f'<p><img src="{url}"/>wheat</p>'),
            "a.docx": docx(paragraph("wheat"), {"word/_rels/document.xml.rels": links}),
        }
        for name, data in files.items():
            assert "wheat" in words(data, name)
        assert read(f"{url}\n".encode(), "a.png", "eng")[0].status == "error"
        # In this process, which has the variable. anydoc could upload a PDF with no text.
        with pytest.raises(Exception, match=r"(?i)pdf"):
            OFFICE.read(pdf(""), "eng")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@settings(max_examples=200)
@given(
    st.sampled_from([data for data, _ in READABLE.values()] + [story(1, "oil")]),
    st.sampled_from([kind.extensions.split()[0] for kind in FORMATS]),
    st.integers(0, 600),
    st.binary(max_size=8),
)
def test_any_damage_gives_text_or_a_reason(data, extension, place, noise):
    documents = read(data[:place] + noise + data[place + 4 :], f"a.{extension}")
    assert documents
    for document in documents:
        assert bool(document.text.encode()) == (document.status in ("ok", "review"))
        assert bool(document.reason) == (document.status != "ok")

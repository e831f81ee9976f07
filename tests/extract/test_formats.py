import io
import zipfile
from email.message import EmailMessage

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textcat.corpus.extract import limits
from textcat.corpus.extract.decode import encoding_of
from textcat.corpus.extract.documents import (
    documents_from_bytes,
    read_documents,
    read_files,
)
from textcat.corpus.extract.formats import FORMATS

FRENCH = "Le café était très bon, et la récolte de blé a coûté 15 € à la société cette année."
WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def word_part(*runs):
    text = "".join(f"<w:r><w:t>{run}</w:t></w:r>" for run in runs)
    return f"<w:document {WORD}><w:p>{text}</w:p></w:document>"


def odt(body, manifest=""):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "text", "table", "manifest")
    )
    content = f"<office:body><office:text>{body}</office:text></office:body>"
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "META-INF/manifest.xml": f"<manifest:manifest {spaces}>{manifest}</manifest:manifest>",
            "content.xml": f"<office:document-content {spaces}>{content}</office:document-content>",
        }
    )


def pdf(*lines, trailer=""):
    shown = " ".join(f"({line}) Tj 0 -14 Td" for line in lines)
    stream = f"BT /F 12 Tf 20 700 Td {shown} ET"
    return (
        "%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n"
        "2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj\n"
        "3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources"
        "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj\n"
        f"4 0 obj <</Length {len(stream)}>> stream\n{stream}\nendstream endobj\n"
        f"trailer <</Root 1 0 R{trailer}>>\n%%EOF"
    ).encode()


def mail(plain=None, html=None, charset="utf-8"):
    message = EmailMessage()
    message["From"] = "someone@example.org"
    message["Subject"] = "Récolte"
    for subtype, body in (("plain", plain), ("html", html)):
        if body is not None:
            message.add_alternative(body, subtype=subtype, charset=charset, cte="base64")
    message.add_attachment("attached words", filename="a.txt")
    return message.as_bytes()


def story(number, body):
    return f'<REUTERS NEWID="{number}"><TEXT><BODY>{body}</BODY></TEXT></REUTERS>\n'.encode()


def words(data, name):
    [document] = documents_from_bytes(data, name)
    assert document.status == "ok", document.reason
    return " ".join(document.text.split())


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
    [document] = read_documents(data / "documents" / name)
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
    "split.Pdf": (pdf("the wheat har-", "vest failed"), "the wheat harvest failed"),
    "pdf-with-no-extension": (pdf("wheat"), "wheat"),
    "runs.docx": (zipped({"word/document.xml": word_part("whe", "at")}), "wheat"),
    "web.docx": (
        zipped({"word/document2.xml": word_part("wheat"), "word/footnotes.xml": word_part("oil")}),
        "wheat oil",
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
    "both.eml": (mail("wheat rose", "<p>wheat rose</p>"), "Récolte wheat rose"),
    "html.EML": (mail(html="<style>x</style>blé", charset="latin-1"), "Récolte blé"),
    "blank-plain.eml": (mail(" ", "<p>wheat</p>"), "Récolte wheat"),
    "padded.eml": (mail("wheat rose").replace(b"\n", b" \r\n"), "Récolte wheat rose"),
    "nul-charset.eml": (b"Content-Type: text/plain; charset=a\0\n\nwheat", "wheat"),
    "no-charset.eml": (f"Subject: Blé\n\n{FRENCH}".encode(), f"Blé {FRENCH}"),
    "article.001": (b"wheat", "wheat"),
}


@pytest.mark.parametrize("name", READABLE)
def test_text_of_each_format(name):
    data, text = READABLE[name]
    assert words(data, name) == text


LOCKED = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>/ID[(a)(a)]"
BINARY = bytes(range(256)) * 4
UNREADABLE = {
    "nothing.txt": (b"", "empty", "empty"),
    "blank.txt": (b" \n", "empty", "no text"),
    "scan.pdf": (pdf(), "empty", "OCR"),
    "locked.pdf": (pdf("wheat", trailer=LOCKED), "error", "password"),
    "locked.docx": (b"\xd0\xcf\x11\xe0" + BINARY, "error", "password"),
    "locked.odt": (odt("", "<manifest:encryption-data/>"), "error", "password"),
    "cut.pdf": (pdf("wheat")[:40], "error", "damaged"),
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
    "bomb.zip": (zipped({"a.txt": "a"}), "skipped", "archive"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_status_and_reason_of_unreadable_files(name):
    data, status, reason = UNREADABLE[name]
    [document] = documents_from_bytes(data, name)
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
    [document] = read_documents(tmp_path / name)
    assert document.status == status
    assert reason in document.reason


@pytest.mark.parametrize("name", ["bomb.docx", "bomb.odt"])
def test_markup_that_unpacks_hugely_is_refused(name):
    data = bytearray(zipped({"word/document.xml": "a"}))
    size = data.index(b"PK\x01\x02") + 24
    data[size : size + 4] = (limits.MAX_UNPACKED + 1).to_bytes(4, "little")
    assert "unpacked" in documents_from_bytes(bytes(data), name)[0].reason


def test_entities_are_neither_multiplied_nor_fetched(tmp_path):
    (tmp_path / "private").write_text("private words")
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    declared = f'<!DOCTYPE d [<!ENTITY e0 "ha">{levels}<!ENTITY f SYSTEM "{tmp_path}/private">]>'
    for entity in ("&e9;", "&f;"):
        with zipfile.ZipFile(io.BytesIO(odt(f"<text:p>{entity}</text:p>"))) as archive:
            members = {name: archive.read(name).decode() for name in archive.namelist()}
        members["content.xml"] = declared + members["content.xml"]
        members["word/document.xml"] = declared + word_part(entity)
        for name in ("a.docx", "a.odt"):
            assert documents_from_bytes(zipped(members), name)[0].text == ""


@settings(max_examples=200)
@given(
    st.sampled_from([data for data, _ in READABLE.values()] + [story(1, "oil")]),
    st.sampled_from([kind.extensions[0] for kind in FORMATS]),
    st.integers(0, 600),
    st.binary(max_size=8),
)
def test_any_damage_gives_text_or_a_reason(data, extension, place, noise):
    documents = documents_from_bytes(data[:place] + noise + data[place + 4 :], f"a.{extension}")
    assert documents
    for document in documents:
        assert bool(document.text.encode()) == (document.status == "ok") != bool(document.reason)


@pytest.mark.parametrize(
    "header",
    [
        b"Content-Type: text/plain; charset*",
        b"Content-Type: text/plain; charset*0*=a\0''b",
        b"Content-Type: multipart/related; boundary=b\n\n--b\nContent-Type: multipart/related",
    ],
)
def test_a_header_that_trips_the_mail_parser_costs_one_file(header):
    [document] = documents_from_bytes(header + b"\n\nwheat", "a.eml")
    # Which of these it reads depends on the version of Python.
    assert document.text == "wheat" or "damaged" in document.reason

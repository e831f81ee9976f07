"""The first byte chooses among text, HTML, mail, ODT's XML, and the journal of `label`."""

import email
import io
import traceback
import zipfile
from contextlib import suppress
from pathlib import Path

from textcat.corpus.extract.formats import read_eml, read_html, read_odt, read_text
from textcat.errors import OutputError
from textcat.jobs.label.batches import FileBatch
from textcat.jobs.label.journal import Journal
from textcat.jobs.label.work import LabelledBatch, RowCounts

WORDS = "Le café était très bon, et la récolte de blé a coûté 15 €."
PAGE = (
    f"<html><meta charset=utf-8><title>A</title><p>w<b>he</b>at &eacute; {WORDS}<script>x</script>"
)
MAIL = (
    'Subject: =?utf-8?q?R=C3=A9colte?= =?x?b?YQ==?=\nContent-Type: multipart/related; start="<a>";'
    " boundary=\"b\"\n\n--b\nContent-ID: <a>\nContent-Type: text/plain; charset*0*=utf-8''utf-7\n"
    "Content-Transfer-Encoding: base64\n\nd2hlYXQ=\n--b\nContent-Type: text/html; charset=cp1252\n"
    "Content-Disposition: inline; filename=a\nContent-Transfer-Encoding: quoted-printable\n\n"
    "<p>bl=E9\n--b--\n"
)
XML = (
    '<?xml version="1.0"?><d xmlns="t"><h>A</h><p>a<s/>b<note><p>c</p></note>d</p><annotation/></d>'
)
RUN, HEADER = {"model": "m"}, b"head\n"
BATCHES = [FileBatch([(name, name, (), None)]) for name in "abc"]
LABELLED = [
    LabelledBatch(
        batch.fingerprint(), b"row\n", RowCounts({"error": 1}, {"grain": 1}, ["a: unread"])
    )
    for batch in BATCHES
]
DRAFT = HEADER + b"row\n" * len(LABELLED)


SEEDS = [
    *(b"\0" + WORDS.encode(name) for name in ("utf-8", "utf-16", "cp1252")),
    b"\0" + "小麦の価格が上昇しました。".encode("iso2022_jp"),
    b"\1" + PAGE.encode(),
    b"\1<table><tr><td>a<svg><![CDATA[b]]></svg><template>c</template><select><option><i>d",
    b"\2" + MAIL.encode(),
    b"\2" + f"Subject: é\nContent-Type: text/plain; charset=utf-8\n\n{WORDS}".encode(),
    b"\3" + XML.encode(),
    b"\4",
    b"\4\0\x20\1" + b"7",
]


def check(data):
    mode, data = int.from_bytes(data[:1]) % 5, data[1:]
    if mode == 4:
        resume(data)
        return
    try:
        read = (read_text, read_html, read_eml, read_odt)[mode]
        [document] = read(zipped(data) if mode == 3 else data)
    except Exception as error:
        # In use, any error calls the file damaged. That is right only if a library rejected it.
        last = Path(traceback.extract_tb(error.__traceback__)[-1].filename)
        if last.name == "ElementTree.py" or last.is_relative_to(Path(email.__file__).parent):
            return
        raise
    document.text.encode()  # no undecoded bytes
    if mode == 0:
        written = data.decode(errors="ignore")
        assert read_text(written.encode("utf-8-sig"))[0].text == written


def zipped(content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("META-INF/manifest.xml", "")
        archive.writestr("content.xml", content)
    return buffer.getvalue()


def resume(edit):
    """Two bytes of place, one of length, and what to put there. The output must come out true."""
    with suppress(KeyboardInterrupt), (journal := Journal(Path("out"))).held():
        journal.start(RUN, HEADER)
        for batch in LABELLED:
            journal.append(batch)
        raise KeyboardInterrupt
    whole, lines = journal.counts, bytearray(journal.path.read_bytes())
    place = int.from_bytes(edit[:2]) % len(lines)
    lines[place : place + int.from_bytes(edit[2:3])] = edit[3:]
    journal.path.write_bytes(lines)
    with suppress(OutputError), (journal := Journal(Path("out"))).held():
        for batch in journal.resume(RUN, HEADER, iter(BATCHES)):
            journal.append(LABELLED[BATCHES.index(batch)])
        assert (journal.draft.read_bytes(), journal.counts) == (DRAFT, whole)

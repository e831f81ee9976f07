"""The first byte chooses among text, HTML, mail, XML, `label`'s journal, JSON and containers."""

import email
import gzip
import io
import tarfile
import traceback
import zipfile
from compression import zstd
from contextlib import suppress
from pathlib import Path

from textcat.corpus.extract.containers import Unpacker
from textcat.corpus.extract.mail import read_eml
from textcat.corpus.extract.text import read_html, read_json, read_text, read_xml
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


def containers():
    mailbox = f"From a Sat Jan  3 01:05:34 1987\n{MAIL}\n".encode() * 2
    with zipfile.ZipFile(zipped := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a/é.mbox", mailbox)
    with tarfile.open(fileobj=(tarred := io.BytesIO()), mode="w") as archive:
        archive.addfile(tarfile.TarInfo("é.txt"))
    packed = gzip.compress(mailbox), zstd.compress(mailbox)
    return mailbox, zipped.getvalue(), tarred.getvalue()[:2560], *packed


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
    b'\5{"a": ["\\ud83d\\ude00 \\"b\\"", 1]}',
    *(b"\6" + data for data in containers()),
]


def check(data):
    mode, data = int.from_bytes(data[:1]) % 7, data[1:]
    if mode in (4, 6):
        (resume if mode == 4 else unpack)(data)
        return
    try:
        [document] = (read_text, read_html, read_eml, read_xml, None, read_json)[mode](data)
    except Exception as error:
        # In use, any error calls the file damaged. That is right only if a library rejected it.
        last = Path(traceback.extract_tb(error.__traceback__)[-1].filename)
        if last.is_relative_to(Path(email.__file__).parent):
            return
        raise
    document.text.encode()  # no undecoded bytes
    if mode == 0 and b"\x1b" not in data:
        written = data.decode(errors="ignore")
        assert read_text(written.encode("utf-8-sig"))[0].text == written


def unpack(data):
    """Never an exception, and never damage that only an error in textcat's own code explains."""
    members = list(Unpacker(len(data), None).members(io.BytesIO(data), ""))
    assert members
    for member in members:
        assert isinstance(member.content, bytes) or "attribute" not in member.content.reason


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

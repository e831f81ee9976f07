import bz2
import gzip
import io
import lzma
import subprocess
import sys
import tracemalloc
import zipfile
from compression import zstd

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.extract.samples import BINARY, lines, mail, mbox, pdf, read, story, tarred, zipped
from textcat.corpus.extract import containers, limits
from textcat.corpus.extract.documents import members_of, read_files

MEMBERS = {
    "a.txt": b"wheat",
    "__MACOSX/._a.txt": BINARY,
    "sub/é #1.pdf": pdf(lines("oil")),
    "../../outside.txt": b"gold",
    "bad.docx": b"PK\3\4",
    "photo.png": b"\x89PNG",
    "inner.zip": zipped({"mail.mbox": mbox(mail("tin"), mail("zinc")), "r.sgm": story(7, "rice")}),
}
ROWS = [
    ("a.txt", "ok", "wheat"),
    ("sub/é %231.pdf", "ok", "oil"),
    ("../../outside.txt", "ok", "gold"),
    ("bad.docx", "error", ""),
    ("photo.png", "skipped", ""),
    ("inner.zip/mail.mbox/1", "ok", "Récolte tin"),
    ("inner.zip/mail.mbox/2", "ok", "Récolte zinc"),
    ("inner.zip/r.sgm/7", "ok", "rice"),
]
ARCHIVES = {
    "a.ZIP": zipped(MEMBERS),
    "bzip2.zip": zipped(MEMBERS, zipfile.ZIP_BZIP2),
    "lzma.zip": zipped(MEMBERS, zipfile.ZIP_LZMA),
    "zstd.zip": zipped(MEMBERS, zipfile.ZIP_ZSTANDARD),
    "zip-with-no-extension": zipped(MEMBERS),
    "a.tar": tarred(MEMBERS),
    "a.tgz": tarred(MEMBERS, "gz"),
    "a.tar.bz2": tarred(MEMBERS, "bz2"),
    "a.tar.xz": tarred(MEMBERS, "xz"),
    "a.tar.zst": tarred(MEMBERS, "zst"),
}


def rows(documents):
    return [(one.part, one.status, " ".join(one.text.split())) for one in documents]


@pytest.mark.parametrize("name", ARCHIVES)
def test_an_archive_gives_a_row_a_member_and_writes_nothing(name, tmp_path, monkeypatch):
    (home := tmp_path / "a/b").mkdir(parents=True)
    monkeypatch.chdir(home)
    (home / name).write_bytes(ARCHIVES[name])
    assert rows(document for _, document in read_files([name])) == ROWS
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == [name]


@pytest.mark.parametrize("name", ["a.ZIP", "a.tgz"])
def test_an_archive_on_standard_input(name, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(ARCHIVES[name])))
    assert rows(document for _, document in read_files(["-"])) == ROWS


@pytest.mark.parametrize("packer", [gzip, bz2, lzma, zstd])
def test_a_compressed_file_is_that_file(packer):
    extension = {gzip: "gz", bz2: "bz2", lzma: "xz", zstd: "zst"}[packer]
    found = read(packer.compress(b"<p>wheat"), f"a.html.{extension}")
    assert rows(found) == [(None, "ok", "wheat")]


@pytest.mark.parametrize("name", ["a.ZIP", "a.tar", "a.tgz", "a.tar.zst"])
def test_an_archive_that_is_cut_short_says_so(name):
    data = ARCHIVES[name].rstrip(b"\0") if name == "a.tar" else ARCHIVES[name]
    for length in range(512, len(data), 256):
        assert "cut short" in read(data[:length], name)[-1].reason, length


def test_a_bad_member_costs_only_itself():
    data = bytearray(zipped({"a.txt": "wheat", "b.txt": "oil", "c.txt": "tin"}, zipfile.ZIP_STORED))
    data[data.index(b"PK\1\2") + 8] |= 1  # the flag of encryption
    first, second, third = read(bytes(data).replace(b"oil", b"oal"), "a.zip")
    assert "password" in first.reason and "damaged" in second.reason and third.text == "tin"


def test_a_name_that_is_not_utf8_is_still_text():
    data = tarred({"n\udce9.txt": b"wheat"})
    assert read(data, "a.tar")[0].part == "n\\xe9.txt"


def test_links_and_empty_archives():
    assert rows(read(tarred({"a.txt": None}), "a.tar")) == [("a.txt", "skipped", "")]
    for data, name in ((zipped({"a/": ""}), "a.zip"), (tarred({}), "a.tar"), (b"\n", "a.mbox")):
        assert rows(read(data, name)) == [(None, "empty", "")]


@pytest.mark.parametrize("name", ["three.mbox", "Inbox", "1987-January.txt"])
@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
def test_a_mailbox_gives_a_row_a_message(name, newline):
    prose = b"Subject: Oil\n\nFrom 10:00 on\nAgenda: none\n\nFrom here on"
    data = mbox(mail("wheat"), prose, mail("coffee")).replace(b"\n", newline)
    assert rows(read(data, name)) == [
        ("1", "ok", "Récolte wheat"),
        ("2", "ok", "Oil From 10:00 on Agenda: none From here on"),
        ("3", "ok", "Récolte coffee"),
    ]


@given(st.lists(st.integers(0, 3000), min_size=1, max_size=8), st.integers(1, 2000))
def test_messages_are_the_same_wherever_a_block_ends(lengths, block):
    messages = [mbox(b"Subject: a\n\n" + b"x" * length) for length in lengths]
    data = b"".join(messages)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(containers, "MB", block)
        members = containers.Unpacker(len(data), None).members(io.BytesIO(data), "a.mbox")
        assert [member.content for member in members] == messages


def test_a_mailbox_in_utf16_is_not_taken_for_one_message():
    [document] = read(mbox(mail("tin"), mail("zinc")).decode().encode("utf-16"), "a.mbox")
    assert document.status == "error" and "UTF-16" in document.reason


def test_a_message_past_the_limit_costs_one_row(monkeypatch):
    monkeypatch.setattr(limits, "MAX_MEMBER", 2 * limits.MB)
    found = read(mbox(mail("tin"), b"Subject: a\n\n" + b"x" * 5_000_000, mail("zinc")), "a.mbox")
    assert [one.status for one in found] == ["ok", "error", "ok"]


def test_a_mailbox_is_not_held_in_memory_even_in_an_archive(tmp_path):
    data = mbox(b"Subject: a\n\n" + b"wheat " * 2000) * 3000
    (tmp_path / "a.zip").write_bytes(zipped({"a.mbox": data}, zipfile.ZIP_STORED))
    tracemalloc.start()
    try:
        assert sum(1 for _ in members_of(str(tmp_path / "a.zip"))) == 3000
        assert tracemalloc.get_traced_memory()[1] < len(data) / 4
    finally:
        tracemalloc.stop()


def nested(wrap, levels, data=b"wheat"):
    for _ in range(levels):
        data = wrap(data)
    return data


def lying_zip():
    """It declares one byte, and holds 512 MB."""
    data = bytearray(zipped({"a.txt": bz2.compress(bytes(2**25)) * 16}, zipfile.ZIP_STORED))
    index = data.index(b"PK\1\2")
    data[index + 10], data[index + 24 : index + 28] = zipfile.ZIP_BZIP2, b"\1\0\0\0"
    return bytes(data)


FORWARD = b"Content-Type: message/rfc822\n\n"
PAST_THE_LIMITS = {
    "deep.zip": (lambda: nested(lambda data: zipped({"a.zip": data}), 30), "nested"),
    "deep.gz": (lambda: nested(gzip.compress, 30), "nested"),
    "wide.zip": (
        lambda: nested(lambda data: zipped({f"{n}.zip": data for n in range(16)}), 6, zipped({})),
        "times its size",
    ),
    "long.bz2": (lambda: bz2.compress(b"a" * 2**24) * 300, "times its size"),
    "long.zst": (lambda: zstd.compress(b"a" * 2**24) * 300, "over the limit"),
    "long.zip": (lambda: zipped({"a.txt": b"a" * 2**25}), "times its size"),
    "lying.zip": (lying_zip, "damaged"),
    "forwards.eml": (lambda: FORWARD * 100_000 + b"wheat", "nested"),
    "parts.eml": (
        lambda: b"Content-Type: multipart/mixed; boundary=b\n\n" + b"--b\n\na\n" * 500_000,
        "limit of 10,000",
    ),
    "attachments.eml": (
        lambda: nested(lambda data: mail("a", files={"a.eml": data}), 12),
        "nested",
    ),
    "bomb.eml": (lambda: mail("a", files={"a.bz2": bz2.compress(b"a" * 2**24) * 99}), "its size"),
}
CAPPED = """
import sys
from textcat.corpus.extract.documents import read_files
if sys.platform == "linux":
    import resource
    resource.setrlimit(resource.RLIMIT_AS, (400 * 2**20,) * 2)
*_, (_, last) = read_files(sys.argv[1:])
print(last.status, last.reason)
"""


@pytest.mark.parametrize("name", PAST_THE_LIMITS)
def test_files_past_the_limits_are_refused_under_a_memory_cap(name, tmp_path):
    make, reason = PAST_THE_LIMITS[name]
    (tmp_path / name).write_bytes(make())
    printed = subprocess.check_output([sys.executable, "-c", CAPPED, tmp_path / name], text=True)
    assert printed.startswith(("error", "review")) and reason in printed

import csv
import gzip
import json
import shutil
from collections import Counter

import pytest

from tests.extract.samples import BINARY, mail, mbox, page_of, saved
from textcat import ReadOptions, read_corpus
from textcat.errors import CorpusError

BILLING, LOGIN = (mbox(mail(f"{word} one"), mail(f"{word} two")) for word in ("bill", "login"))
BOTH = {"billing": 2, "login": 2}


def maildir(folder, word):
    return {
        f"{folder}cur/1.M1.example.org": mail(f"{word} one"),
        f"{folder}new/2.M2.example.org": mail(f"{word} two"),
        f"{folder}tmp/3.M3.example.org": mail("half delivered"),
        f"{folder}dovecot-uidlist": b"3 V1 N3",
    }


LAYOUTS = {
    "mbox": ({"billing.mbox": BILLING, "login.MBOX.gz": gzip.compress(LOGIN), "a.txt": b"a"}, BOTH),
    "in a wrapper": (
        {"Takeout/Mail/billing.mbox": BILLING, "Takeout/Mail/login.mbox": LOGIN},
        BOTH,
    ),
    "Thunderbird": (
        {"billing": BILLING, "billing.msf": b"a", "Work.sbd/login": LOGIN, "Work.sbd/a": b""},
        {"billing": 2, "Work/login": 2},
    ),
    "Apple Mail": (
        {"billing.mbox/mbox": BILLING, "login.mbox/mbox": LOGIN, "login.mbox/table": BINARY},
        BOTH,
    ),
    "Maildir": (maildir("billing/", "bill") | maildir("login/", "login"), BOTH),
    "Maildir++": (
        maildir("", "hello") | maildir(".billing/", "bill") | maildir(".INBOX.login/", "login"),
        BOTH | {"INBOX": 2},
    ),
    "both kinds": (maildir("billing/", "bill") | {"login.mbox": LOGIN}, BOTH),
    "in category folders": ({"billing/2024.mbox": BILLING, "login/2024.mbox": LOGIN}, BOTH),
    "a category called new": ({"new/a.txt": b"a", "old/b.txt": b"b"}, {"new": 1, "old": 1}),
}


def write(root, files):
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    return root


def label_counts(corpus):
    return Counter(label for labels in corpus.labels for label in labels)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_mailbox_is_a_label(layout, tmp_path):
    files, counts = LAYOUTS[layout]
    assert label_counts(read_corpus(write(tmp_path, files))) == counts


def test_a_split_copies_and_partly_read_mail(tmp_path):
    files = {
        "train/billing.mbox": BILLING + mbox(mail("login one")),
        "train/login.mbox": LOGIN,
        "test/login.mbox": mbox(mail("locked out", files={"a.bin": BINARY})),
    }
    corpus = read_corpus(write(tmp_path, files))
    assert label_counts(corpus.test_part()) == {"login": 1}
    assert sorted(map(sorted, corpus.training_part().labels)) == [
        *(["billing"], ["billing"], ["billing", "login"], ["login"])
    ]
    assert any("read only in part" in note and "login.mbox#1" in note for note in corpus.notes)


@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs tesseract")
def test_scans_in_a_corpus_and_in_corrections(textcat, sample_model, tmp_path):
    scan = saved(page_of("Wheat exports rose sharply"))
    corpus = write(tmp_path / "corpus", {"oil/a.txt": b"crude oil", "tin/a.txt": b"tin ore"})
    inbox = write(tmp_path / "inbox", {"a.png": scan})
    textcat("label", inbox, "-m", sample_model, "-o", out := tmp_path / "out.csv", "--ocr")
    with out.open(encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    with out.open("w", newline="") as file:
        csv.writer(file).writerows([row, (row | {"labels": "fixed"}).values()])
    with pytest.raises(CorpusError, match="--ocr"):
        read_corpus(corpus, out)
    assert label_counts(read_corpus(corpus, out, options=ReadOptions(ocr=True)))["fixed"] == 1
    write(corpus, {"wheat/a.png": scan})
    assert json.loads(textcat("inspect", corpus, "--json", "--ocr").stdout)["labels"]["wheat"] == 1

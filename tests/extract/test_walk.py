import os

import pytest

from textcat.corpus.walk import walk


def statuses(root):
    return [(entry.name, entry.problem and entry.problem.status) for entry in walk(root)]


@pytest.mark.posix("named pipes in folders")
def test_every_entry_is_accounted_for_in_order(tmp_path):
    root = tmp_path / "root"
    for name in ("root/b/z", "root/b/a", "root/.hidden", "root/c", "elsewhere/d"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    os.mkfifo(root / "pipe")
    links = {"b/loop": "..", "up": "..", "out": "../elsewhere", "gone": "x", "self": "self"}
    for link, target in links.items():
        (root / link).symlink_to(target)
    assert statuses(root) == [
        (".hidden", None),
        ("b/a", None),
        ("b/loop", "skipped"),
        ("b/z", None),
        ("c", None),
        ("gone", "error"),
        ("out/d", None),
        ("pipe", "skipped"),
        ("self", "error"),
        ("up", "skipped"),
    ]


@pytest.mark.posix("permission bits")
def test_an_unreadable_folder_is_an_error(tmp_path):
    if os.geteuid() == 0:
        pytest.skip("root may list any folder")
    (tmp_path / "locked").mkdir(mode=0)
    assert statuses(tmp_path) == [("locked", "error")]
    (tmp_path / "locked").rmdir()


def test_a_folder_that_vanishes_is_an_error(tmp_path):
    assert statuses(tmp_path / "gone") == [(".", "error")]

"""A folder of mailboxes as a corpus: which files hold mail, and the label of each."""

import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from textcat.corpus.extract.formats import MAILBOX, format_on_disk
from textcat.corpus.names import side_of
from textcat.corpus.walk import Entry

MESSAGE = re.compile(r"(?:^|/)(?:cur|new)/[^/.][^/]*$")
# Thunderbird keeps the mailboxes under Work in Work.sbd; Apple Mail exports Work.mbox/mbox.
SUFFIX = re.compile(r"\.(?:mbox|mbx|sbd)(?:\.(?:gz|bz2|xz|zst))?$", re.IGNORECASE)
MAX_SNIFFED = 1000  # Thunderbird's mailboxes have no extension


def in_maildir(entry: Entry) -> bool:
    return bool(MESSAGE.search(entry.name)) and _is_maildir(Path(entry.path).parents[1])


def _is_maildir(folder: Path) -> bool:
    return sum((folder / name).is_dir() for name in ("cur", "new", "tmp")) > 1


def choose(entries: Sequence[Entry]) -> list[Entry]:
    return list(_mailboxes(entries))


def as_categories(entries: Sequence[Entry]) -> list[list[str]]:
    """For each chosen file, its path if its mailbox were a category folder."""
    boxes = [tuple(map(_plain_name, box)) for box in _mailboxes(entries).values()]
    distinct = set(boxes)
    levels = zip(*distinct, strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    if len(distinct) == 1:
        shared = max(shared - 1, 0)
    paths = []
    for box in (box[shared:] for box in boxes):
        side = box[:1] if len(box) > 1 and side_of(box[0]) else ()
        paths.append([*side, "/".join(box[len(side) :]) or "INBOX", "message"])
    return paths


def _mailboxes(entries: Sequence[Entry]) -> dict[Entry, list[str]]:
    """Each file of mail, with the path of its mailbox. Empty if folders give the labels."""
    messages = {entry: entry.name.split("/")[:-2] for entry in entries if in_maildir(entry)}
    # The rest of a Maildir is its server's records.
    maildirs = tuple({"".join(f"{name}/" for name in box) for box in messages.values()})
    rest = [e for e in entries if e not in messages and not e.name.startswith(maildirs)]
    files = {}
    for entry in (entry for entry in rest if not entry.problem):
        path = entry.name.split("/")
        if len(path) > 1 and path[-1] == "mbox" and SUFFIX.search(path[-2]):
            files[entry] = path[:-1]
        elif SUFFIX.search(entry.name) or (
            len(rest) <= MAX_SNIFFED and format_on_disk(entry.path) is MAILBOX
        ):
            files[entry] = path
    if not messages and len(files) < 2:
        return {}
    homes = {_home(entry) for entry in files}
    if len(homes) > 1 or {_home(entry) for entry in rest} - homes - {()}:
        return {}
    found = messages | files
    return {entry: found[entry] for entry in entries if entry in found}


def _home(entry: Entry) -> tuple[str, ...]:
    """The folder that a file is in, apart from a split's sides and a mail program's folders."""
    folders = entry.name.split("/")[:-1]
    return tuple(name for name in folders if not (SUFFIX.search(name) or side_of(name)))


def _plain_name(name: str) -> str:
    """Maildir++ calls the mailbox Work .Work, or .INBOX.Work."""
    return SUFFIX.sub("", name).removeprefix(".INBOX.").removeprefix(".")

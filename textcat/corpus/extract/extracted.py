"""What reading a document gives: its text, and whatever of it could not be read."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

NO_TEXT = "it has no text"
LOCKED = "it is password-protected; save a copy without the password"
LOSSES_NAMED = 3


class Attachment(NamedTuple):
    name: str
    data: bytes


class Extracted(NamedTuple):
    """A document. `ok` has a text, `review` a text and what it lacks, the others only a reason.

    A reason starts with its general cause, by which rows are counted; details follow `:` or `;`.
    """

    text: str = ""
    status: Literal["ok", "review", "empty", "skipped", "error"] = "ok"
    reason: str | None = None
    part: str | None = None  # which of a file's several documents this is
    file_type: str = "other"
    attachments: Sequence[Attachment] = ()  # from a reader: their texts are still to be added

    def id_in(self, file: str) -> str:
        return file if self.part is None else f"{file}#{self.part}"


def skipped(reason: str) -> Extracted:
    return Extracted(status="skipped", reason=reason)


def failed(reason: str) -> Extracted:
    return Extracted(status="error", reason=reason)


def partly_read(
    texts: Sequence[str], losses: Sequence[str], attachments: Sequence[Attachment] = ()
) -> Extracted:
    """The texts as one document. It needs review if there are `losses`: what was not read."""
    named = list(losses[:LOSSES_NAMED])
    if more := len(losses) - len(named):
        named.append(f"and {more:,} more")
    text = "\n\n".join(filter(None, map(str.strip, texts)))
    status: Literal["ok", "review"] = "review" if losses else "ok"
    return Extracted(text, status, "; ".join(named) or None, attachments=attachments)

"""What reading a document gives."""

from typing import Literal, NamedTuple


class Extracted(NamedTuple):
    """A document's text or, with any status but `ok`, the reason that it has none."""

    text: str = ""
    status: Literal["ok", "empty", "skipped", "error"] = "ok"
    reason: str | None = None
    part: str | None = None  # which of a file's several documents this is

    def id_in(self, file: str) -> str:
        return file if self.part is None else f"{file}#{self.part}"


def skipped(reason: str) -> Extracted:
    return Extracted(status="skipped", reason=reason)


def failed(reason: str) -> Extracted:
    return Extracted(status="error", reason=reason)

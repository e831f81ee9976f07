"""Write a file so that it is either whole or not there."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from textcat.errors import OutputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield an empty draft beside `path`, which becomes `path` if the block succeeds."""
    with _draft(path) as draft:
        mode = (path if path.exists() else draft).stat().st_mode
        yield draft
        draft.chmod(mode)
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(os.path.realpath(path))


def check_writable(path: Path) -> None:
    """Fail now, not after the work, if `replacing(path)` would."""
    with _draft(path):
        pass


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".textcat-{os.urandom(6).hex()}.tmp")
    try:
        if target.exists() and not target.is_file():
            raise OutputError(f"cannot write {path}: it is not a regular file; name a file")
        draft.touch(exist_ok=False)
        try:
            yield draft
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise OutputError(
            f"cannot write {path}: {error.strerror or error}; choose another place"
        ) from error

"""Write a file so that it is either whole or not there, and no less private than it was."""

import errno
import glob
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from textcat.errors import OutputError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
OPEN_FILES = Path("/proc/self/fd")  # where Linux gives a path to a file that has no name

Rename = Callable[[Path, Path], object]


@contextmanager
def replacing(path: Path, rename: Rename = os.replace) -> Iterator[Path]:
    """Yield an empty draft to write into, which becomes `path` if the block succeeds.

    On Linux the draft has no name until it is whole, so a kill leaves nothing. Elsewhere, the next
    save of `path` removes what a kill left. `rename` is as for `commit`.
    """
    with _draft(path) as (draft, name):
        yield draft
        _settle(draft, path)
        if draft != name:
            # Only when given a descriptor does Python follow the link. The path overrides it.
            os.link(draft, name, src_dir_fd=int(draft.name))
        rename(name, real_path(path))
    for stale in name.parent.glob(glob.escape(name.stem) + "." + "[0-9a-f]" * 12):
        with suppress(OSError):
            stale.unlink()


def commit(draft: Path, path: Path, rename: Rename = os.replace) -> None:
    """Make a whole draft `path`. `rename` is the last step, after all that takes time."""
    with writing(path):
        _settle(draft, path)
        rename(draft, real_path(path))


def draft_mode(path: Path) -> int:
    """A new file gets the usual permissions. One that replaces another is private until then."""
    return 0o600 if path.exists() else 0o666


def real_path(path: Path) -> Path:
    """With links followed. `Path.resolve` would raise on a loop."""
    return Path(os.path.realpath(path))


def check_writable(path: Path) -> None:
    """Fail now, not after the work, if `replacing(path)` would."""
    with _draft(path):
        if sys.platform == "win32" and path.exists():
            try:
                path.rename(path)  # changes nothing, and fails while any program holds the file
            except PermissionError:
                raise OutputError(
                    f"cannot write {path}: it is open in another program, such as Excel; "
                    "close it, or choose another name"
                ) from None


def check_replaceable(path: Path, kind: str, signature: bytes, offset: int = 0) -> None:
    """As `check_writable`; and a file that is there must be empty, or bear this kind's mark."""
    check_writable(path)
    with writing(path):
        if path.exists() and path.stat().st_size and not bears(path, signature, offset):
            raise OutputError(f"{path} is not {kind}, so it stays; choose another name")


def bears(path: Path, signature: bytes, offset: int = 0) -> bool:
    with path.open("rb") as file:
        return file.read(offset + len(signature))[offset:] == signature


@contextmanager
def writing(path: Path, if_full: str = "make room, or choose another place") -> Iterator[None]:
    """Tell the system's errors as the user's own file's, with the fix."""
    try:
        yield
    except OSError as error:
        fix = if_full if error.errno in NO_ROOM else "choose another place"
        raise OutputError(f"cannot write {path}: {error.strerror or error}; {fix}") from error


@contextmanager
def _draft(path: Path) -> Iterator[tuple[Path, Path]]:
    """An empty file in the folder of `path`, and the name that it has or is to have there."""
    target = real_path(path)
    # Of a long name only the start, so that the draft's stays within 255 bytes.
    name = target.with_name(f"{target.name[:50]}.textcat-draft.{os.urandom(6).hex()}")
    with writing(path):
        if target.exists() and not target.is_file():
            raise OutputError(f"cannot write {path}: it is not a regular file; name a file")
        if target.exists() and not os.access(target, os.W_OK):
            raise OutputError(f"cannot write {path}: it is read-only; choose another name")
        nameless = _open_nameless(target)
        if nameless is None:
            name.touch(draft_mode(target), exist_ok=False)
        try:
            yield (name if nameless is None else OPEN_FILES / str(nameless)), name
        finally:
            if nameless is not None:
                os.close(nameless)
            name.unlink(missing_ok=True)


def _open_nameless(target: Path) -> int | None:
    if sys.platform == "linux" and OPEN_FILES.is_dir():
        with suppress(OSError):  # not every file system has such files
            return os.open(target.parent, os.O_TMPFILE | os.O_RDWR, draft_mode(target))
    return None


def _settle(draft: Path, path: Path) -> None:
    """Put the draft on the disk, and give it the group and permissions of what it replaces."""
    with draft.open("r+b") as file:
        os.fsync(file.fileno())
    if sys.platform == "win32" or not path.exists():
        return
    about = path.stat()
    mode = about.st_mode
    try:
        os.chown(draft, -1, about.st_gid)
        shutil.copystat(path, draft)  # for an access control list
    except OSError:  # the draft is in another group, which may do only what everyone may
        mode = mode & ~0o070 | (mode & 0o007) << 3
    with suppress(PermissionError):  # some file systems keep neither
        os.utime(draft)
        draft.chmod(mode)

"""Where an encoder's files are: in a folder, in the Hugging Face cache, or on the Hub."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from textcat.atomic import replacing
from textcat.errors import ModelError, TextcatError
from textcat.features.encoder.layout import GRAPH_FOLDERS, SETTINGS_FILES, vector_files

FOLDER_VARIABLE = "TEXTCAT_ENCODER"
HUB_PATIENCE = 10  # seconds


class Source(NamedTuple):
    name: str
    revision: str
    folder: Path
    files: tuple[str, ...]


class UnreachableError(TextcatError):
    """The Hub does not answer."""


def is_hub_name(name: str) -> bool:
    return re.fullmatch(r"(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}", name, re.ASCII) is not None


def resolve(name: str) -> Source:
    """The files of the encoder that a user names. A folder wins over a Hub name."""
    folder = Path(os.path.expanduser(name)).absolute()  # noqa: PTH111  # Path's can raise
    if name and os.path.isdir(folder):  # noqa: PTH112  # so can this, on a long name
        found = (path for inner in GRAPH_FOLDERS for path in (folder / inner).glob("*"))
        listing = [path.relative_to(folder).as_posix() for path in found if path.is_file()]
        return Source(str(folder.resolve()), "", folder, vector_files(listing, str(folder)))
    if not is_hub_name(name):
        raise TextcatError(
            f"the encoder '{name}' is neither a folder nor a Hugging Face name, "
            "such as Xenova/all-MiniLM-L6-v2"
        )
    try:
        return _latest(name)
    except UnreachableError:
        with suppress(OSError, ValueError):
            revision, files, wanted = json.loads(_receipt(name).read_bytes())
            if _holds(_snapshot(name, revision), wanted):
                return Source(name, revision, _snapshot(name, revision), tuple(files))
        raise


def locate(name: str, revision: str, files: Sequence[str], digest: str) -> Path:
    """The folder with exactly the recorded files. The Hub is asked only if none is at hand."""
    home = _snapshot(name, revision) if revision else Path(name)
    override = os.environ.get(FOLDER_VARIABLE)
    places = [home, Path(override)] if override else [home]
    present = [folder for folder in places if _holds(folder, files)]
    if not present and override:
        raise ModelError(
            f"{FOLDER_VARIABLE} names {override}, which does not hold {' and '.join(files)} "
            f"of the encoder {name}; correct it or unset it"
        )
    if not present and not revision:
        raise ModelError(
            f"the model's encoder is no longer in {name}; put it back, "
            f"or set {FOLDER_VARIABLE} to the folder that now holds it"
        )
    if not present:
        _listing(name, revision)  # with no network this fails at once, where a download retries
        present = [_download(name, revision, files)]
    for folder in present:
        if digest_of(folder, files) == digest:
            return folder
    raise ModelError(
        f"the encoder in {present[-1]} is not the one that the model was trained with (its files "
        f"have another hash); restore them, set {FOLDER_VARIABLE} to a folder with the originals, "
        "or train again"
    )


def digest_of(folder: Path, files: Sequence[str]) -> str:
    digest = hashlib.sha256()
    for name in files:
        try:
            with (folder / name).open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            raise TextcatError(f"cannot read {folder / name}: {error.strerror}") from error
    return digest.hexdigest()


def _holds(folder: Path, files: Sequence[str]) -> bool:
    return all(os.path.isfile(folder / file) for file in files)  # noqa: PTH113  # never raises


def _latest(name: str) -> Source:
    revision, listing = _listing(name, None)
    files = vector_files(listing, name)
    wanted = [*(file for file in SETTINGS_FILES if file in listing), *files]
    folder = _download(name, revision, wanted)
    with suppress(OSError, TextcatError):  # a read-only cache still serves
        _receipt(name).parent.mkdir(parents=True, exist_ok=True)
        with replacing(_receipt(name)) as draft:
            draft.write_text(json.dumps([revision, files, wanted]))
    return Source(name, revision, folder, files)


def _receipt(name: str) -> Path:
    """What was last downloaded. The cache alone cannot tell a file not fetched from no file."""
    from huggingface_hub.constants import HF_ASSETS_CACHE

    return Path(HF_ASSETS_CACHE, "textcat", f"{name.replace('/', '--')}.json")


def _snapshot(name: str, revision: str) -> Path:
    """The cache's documented layout. Its own look-up is slow to import."""
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "snapshots", revision)


def _listing(name: str, revision: str | None) -> tuple[str, list[str]]:
    from huggingface_hub import model_info

    with _asking_hub(name, revision):
        info = model_info(name, revision=revision, timeout=HUB_PATIENCE)
    return str(info.sha), [file.rfilename for file in info.siblings or ()]


def _download(name: str, revision: str, files: Sequence[str]) -> Path:
    from huggingface_hub import hf_hub_download

    with _asking_hub(name, revision):
        paths = [Path(hf_hub_download(name, file, revision=revision)) for file in files]
    return paths[0].parents[files[0].count("/")]


@contextmanager
def _asking_hub(name: str, revision: str | None) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the Hub's client passes on those of its HTTP library
        what = f"{name} at revision {revision[:12]}" if revision else name
        way_out = f"set {FOLDER_VARIABLE} to" if revision else "name"
        way_out += " a folder that holds its files"
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in (401, 403, 404) or type(error).__name__ == "HFValidationError":
            raise TextcatError(
                f"the encoder {what} is not a folder, and the Hugging Face Hub does not offer it; "
                f"check the name, set HF_TOKEN if it is private, or {way_out}"
            ) from error
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise UnreachableError(
            f"cannot download the encoder {what} from the Hugging Face Hub ({reason}); "
            f"check the network, or {way_out}"
        ) from error

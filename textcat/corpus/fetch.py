"""Download Reuters-21578."""

import logging
from io import BufferedWriter, FileIO
from pathlib import Path
from typing import Any

import pooch
from requests import RequestException

from textcat.errors import CorpusError, OutputError

ARCHIVE = "reuters21578.tar.gz"
URL = f"https://kdd.ics.uci.edu/databases/reuters21578/{ARCHIVE}"
SHA256 = "3bae43c9b14e387f76a61b6d82bf98a4fb5d3ef99ef7e7075ff2ccbcf59f9d30"
MAX_DOWNLOAD = 32 * 2**20  # the archive is 8 MB
TERMS = (
    "The text and annotations of Reuters-21578 are the copyright of Reuters Ltd.",
    "Reuters Ltd. and Carnegie Group, Inc. allow their distribution for research purposes only.",
    'Published results should acknowledge "Reuters-21578, Distribution 1.0" and say where it is.',
)


class _Download(BufferedWriter):
    """A server may send without end, and requests unpacks whatever it sends compressed."""

    def write(self, data: Any) -> int:
        if self.tell() > MAX_DOWNLOAD:
            raise ValueError("too long")
        return super().write(data)


def fetch_reuters(folder: Path, url: str | None = None, show_progress: bool = False) -> Path:
    """The archive in `folder`, downloaded unless it is there. It is read as it is, packed."""
    url, path = url or URL, folder / ARCHIVE
    if not url.startswith(("http://", "https://")):
        raise CorpusError(f"{url} is not a web address; give one that starts with https://")

    def download(url: str, temporary: str, _: object) -> None:
        with _Download(FileIO(temporary, "w")) as file:
            pooch.HTTPDownloader(progressbar=show_progress)(url, file, None)

    pooch.get_logger().setLevel(logging.WARNING)
    try:
        if path.exists() and pooch.file_hash(str(path)) != SHA256:
            raise OutputError(f"{path} is there but is not the collection; move or delete it")
        pooch.retrieve(url, f"sha256:{SHA256}", ARCHIVE, folder, downloader=download)
    except RequestException as error:
        answer = getattr(error.response, "status_code", None)
        reason = f"HTTP {answer}" if answer else "no connection, or it broke off"
        raise CorpusError(
            f"cannot download {url} ({reason}); try again later, or give a mirror with --url"
        ) from error
    except ValueError as error:
        raise CorpusError(
            f"{url} is not the collection: its SHA-256 differs, so nothing was kept; "
            "try again, or give a mirror with --url"
        ) from error
    except OSError as error:
        raise OutputError(
            f"cannot write {path}: {error.strerror or 'no permission'}; name another folder"
        ) from error
    return path

"""How much one document may cost. The manual states these."""

from typing import TYPE_CHECKING

from textcat.errors import CorpusError

if TYPE_CHECKING:
    from zipfile import ZipFile

MB = 2**20
MAX_TEXT = 32 * MB  # War and Peace is 3 MB
MAX_FILE = 512 * MB  # for formats that also hold pictures
MAX_UNPACKED = 256 * MB
MAX_HTML_DEPTH = 10_000  # browsers stop at 512
PARSER_MEMORY = 4096 * MB
PARSER_SECONDS = 60.0


def too_large(what: str, limit: int) -> CorpusError:
    return CorpusError(f"{what} is over the limit of {limit // MB} MB; split the document")


def check_unpacked_size(archive: "ZipFile") -> None:
    """Refuse a zip file by the sizes it declares, which `zipfile` never reads past."""
    markup = sum(item.file_size for item in archive.infolist() if item.filename.endswith(".xml"))
    if markup > MAX_UNPACKED:
        raise too_large("its unpacked markup", MAX_UNPACKED)

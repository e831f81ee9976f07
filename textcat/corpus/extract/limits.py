"""How much one document may cost. docs/labelling.md states these."""

from io import BytesIO

from textcat.errors import CorpusError

MB = 2**20
MAX_TEXT = 32 * MB  # War and Peace is 3 MB
MAX_FILE = 512 * MB  # for formats that also hold pictures
MAX_UNPACKED = 256 * MB
PARSER_MEMORY = 4096 * MB
PARSER_SECONDS = 60.0


def too_large(what: str, limit: int) -> CorpusError:
    return CorpusError(f"{what} is over the limit of {limit // MB} MB; split the document")


def check_unpacked_size(data: bytes) -> None:
    """Refuse a zip file by the sizes it declares, which `zipfile` never reads past."""
    from zipfile import ZipFile

    with ZipFile(BytesIO(data)) as archive:
        members = archive.infolist()
    markup = sum(member.file_size for member in members if member.filename.endswith(".xml"))
    if markup > MAX_UNPACKED:
        raise too_large("its unpacked markup", MAX_UNPACKED)

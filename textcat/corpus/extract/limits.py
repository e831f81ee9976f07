"""How much one file may cost. The manual states these."""

from textcat.errors import CorpusError

MB = 2**20
MAX_TEXT = 32 * MB  # War and Peace is 3 MB
MAX_FILE = 512 * MB  # for formats that also hold pictures
MAX_MEMBER = 128 * MB  # of an archive or mailbox: several wait in memory for the workers
MAX_NESTING = 8  # archives and attachments, one inside another
MAX_RATIO = 500  # ZIP and gzip pack text about 4 to 1, and one repeated byte 1,000 to 1
ANY_RATIO_BELOW = 16 * MB
MAX_HTML_DEPTH = 10_000  # browsers stop at 512
MAX_MAIL_DEPTH = 100
MAX_MAIL_PARTS = 10_000
MAX_OCR_PAGES = 1000
PARSER_MEMORY = 4096 * MB
PARSER_SECONDS = 60.0


def is_bomb(packed: int, unpacked: int) -> bool:
    return unpacked > max(MAX_RATIO * packed, ANY_RATIO_BELOW)


def too_large(what: str, limit: int) -> CorpusError:
    return CorpusError(f"{what} is over the limit of {limit // MB} MB; split the document")

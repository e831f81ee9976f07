"""Word documents, with their tables, headers and footers."""

from io import BytesIO

import docx2txt

from textcat.corpus.extract.extracted import Extracted, failed
from textcat.corpus.extract.limits import check_unpacked_size

# Word puts an encrypted document in the container of its old format.
OLD_CONTAINER = b"\xd0\xcf\x11\xe0"


def read(data: bytes) -> list[Extracted]:
    if data.startswith(OLD_CONTAINER):
        return [failed("it is password-protected, or an old .doc; save a plain .docx copy")]
    check_unpacked_size(data)
    return [Extracted(docx2txt.process(BytesIO(data)))]

"""OpenDocument text, with its tables."""

from io import BytesIO

from odfdo import Document

from textcat.corpus.extract.extracted import Extracted, failed
from textcat.corpus.extract.limits import check_unpacked_size


def read(data: bytes) -> list[Extracted]:
    check_unpacked_size(data)
    document = Document(BytesIO(data))
    if b"encryption-data" in document.container.get_part("META-INF/manifest.xml"):
        return [failed("it is password-protected; save a copy without the password")]
    return [Extracted(document.body.inner_text)]

"""PDF, by its text layer."""

import pypdfium2

from textcat.corpus.extract import limits
from textcat.corpus.extract.extracted import Extracted, failed

LOCKED = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)


def read(data: bytes) -> list[Extracted]:
    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in LOCKED:
            return [failed("it is password-protected; save a copy without the password")]
        raise
    pages, length = [], 0
    with pdf:
        for page in pdf:
            pages.append(page.get_textpage().get_text_bounded())
            page.close()
            length += len(pages[-1])
            if length > limits.MAX_TEXT:
                raise limits.too_large("its text", limits.MAX_TEXT)
    # These stand for a hyphen that split a word at the end of a line.
    text = "\n".join(pages).replace("\x02", "").replace("\ufffe", "")
    if not text.strip():
        return [Extracted(status="empty", reason="it has no text layer; if it is a scan, run OCR")]
    return [Extracted(text)]

"""PDF: the text layer, the pages that are scans, and attached files."""

import re
from collections.abc import Iterator
from typing import Any

from textcat.corpus.extract import limits, scans
from textcat.corpus.extract.extracted import LOCKED, Attachment, Extracted, failed, partly_read

# A page is a scan if pictures cover at least this share of it, and its text is no more than a
# stamp: at most STAMP characters where they cover it all, and fewer in proportion.
LEAST_COVERED = 0.15
STAMP = 400  # a library's download notice has about 200, a page of prose 2,000
OUTLINES = 300  # letters that were turned into shapes; a ruled form has fewer
DOTS_PER_POINT = 300 / 72  # the resolution that Tesseract's manual asks for


def read_pdf(data: bytes, ocr: str | None = None) -> list[Extracted]:
    import pypdfium2

    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            return [failed(LOCKED)]
        raise
    with pdf:
        pages, scanned = _text_layer(pdf)
        attachments = _attachments(pdf)
        losses: list[str] = []
        if scanned and ocr:
            pictures = (_render(pdf[number]) for number in scanned)
            texts, losses = scans.recognise(pictures, len(scanned), ocr)
            for number, text in zip(scanned, texts, strict=True):
                pages[number] = text if len(text) > len(pages[number]) else pages[number]
        elif scanned:
            if len(scanned) == len(pages) and not attachments and _is_one_stamp(pages):
                return [Extracted(status="empty", reason=f"it has no text layer; {scans.ADD_OCR}")]
            have = "has" if len(scanned) == 1 else "have"
            losses = [f"{len(scanned):,} of {len(pages):,} pages {have} no text; {scans.ADD_OCR}"]
    # These stand for a hyphen that split a word at the end of a line.
    text = "\n".join(pages).replace("\x02", "").replace("\ufffe", "")
    return [partly_read([text], losses, attachments)]


def _text_layer(pdf: Any) -> tuple[list[str], list[int]]:
    """Each page's text, and which pages are scans. With no text at all, any page may be."""
    pages, scanned, length = [], [], 0
    for number, page in enumerate(pdf):
        pages.append(text := page.get_textpage().get_text_bounded())
        if len(text) < STAMP and _is_scan(page, len(text.strip())):
            scanned.append(number)
        page.close()
        length += len(text)
        if length > limits.MAX_TEXT:
            raise limits.too_large("its text", limits.MAX_TEXT)
    return pages, scanned if any(map(str.strip, pages)) else list(range(len(pages)))


def _is_scan(page: Any, characters: int) -> bool:
    from pypdfium2 import raw

    objects = list(_objects(page.raw, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject))
    shapes = sum(kind == raw.FPDF_PAGEOBJ_PATH for kind, _, _ in objects)
    if shapes > OUTLINES and characters < STAMP * LEAST_COVERED:
        return True
    area = sum(scale for kind, _, scale in objects if kind == raw.FPDF_PAGEOBJ_IMAGE)
    covered = area and area / (page.get_width() * page.get_height() or 1)
    if covered < LEAST_COVERED or characters >= STAMP * covered:
        return False
    # OCR lays invisible text over a picture.
    modes = (raw.FPDFTextObj_GetTextRenderMode(item) for _, item, _ in objects)
    return not characters or raw.FPDF_TEXTRENDERMODE_INVISIBLE not in modes


def _objects(
    holder: Any, count: Any, get: Any, scale: float = 1
) -> Iterator[tuple[int, Any, float]]:
    """The kind of each object on a page or in a form, its handle, and how it scales an area.

    A picture is a unit square, so its scale is its area.
    """
    from pypdfium2 import raw

    for index in range(count(holder)):
        kind = raw.FPDFPageObj_GetType(item := get(holder, index))
        own = scale
        if kind in (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM):
            raw.FPDFPageObj_GetMatrix(item, matrix := raw.FS_MATRIX())
            own *= abs(matrix.a * matrix.d - matrix.b * matrix.c)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            yield from _objects(item, raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject, own)
        else:
            yield kind, item, own


def _is_one_stamp(pages: list[str]) -> bool:
    """Whether all pages say the same, but for their numbers. Slides with a background do not."""
    return len({re.sub(r"[\W\d]+", "", page) for page in pages} - {""}) <= 1


def _render(page: Any) -> Any:
    points = page.get_width() * page.get_height()
    scale = min(DOTS_PER_POINT, (0.99 * scans.MOST_PIXELS / points) ** 0.5)
    picture = page.render(scale, grayscale=True).to_pil().copy()
    page.close()
    return picture


def _attachments(pdf: Any) -> list[Attachment]:
    """A portfolio is a cover page, with all its content in these."""
    attachments, size = [], 0
    for file in map(pdf.get_attachment, range(pdf.count_attachments())):
        if not file.get_name().endswith(".joboptions"):  # Distiller's settings
            data = file.get_data()
            if (size := size + len(data)) > limits.MAX_MEMBER:
                raise limits.too_large("what is attached to it", limits.MAX_MEMBER)
            attachments.append(Attachment(file.get_name(), bytes(data)))
    return attachments

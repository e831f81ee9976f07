import io
import shutil

import pypdfium2
import pytest
from PIL import Image

from tests.extract.samples import (
    OOXML,
    RELATION,
    docx,
    drawn_picture,
    lines,
    mail,
    page_of,
    paragraph,
    pdf,
    read,
    relations,
    saved,
    words,
    zipped,
)
from textcat.corpus.extract.scans import choose_languages
from textcat.errors import OptionError

PROSE = lines(*["Wheat exports rose sharply in the spring, the ministry said."] * 8)
SCAN = drawn_picture()
STORY = (
    "Wheat exports rose sharply in the spring\nafter the rains failed in the south of\nthe country"
)
STORY += ", the farm ministry said on Monday.\nGrain traders expect a tender for more wheat."
needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="needs tesseract")


def stamped(number):
    return SCAN + lines(f"Scanned with a phone on 3 March 1987, page {number} of 3")


PDFS = {
    "a cover, then scans": ([lines("Annual report"), *[SCAN] * 9], "review", "9 of 10 pages have"),
    "a numbered scan": ([PROSE, SCAN + lines("2")], "review", "1 of 2 pages has"),
    "letters as shapes": ([PROSE, "0 0 9 9 re f " * 400], "review", "1 of 2 pages has"),
    "only stamps": (list(map(stamped, (1, 2, 3))), "empty", "no text layer"),
    "a blank page": ([PROSE, "", lines("3")], "ok", None),
    "a logo": ([drawn_picture(150, 80) + lines("Report")], "ok", None),
    "a background": ([SCAN + PROSE], "ok", None),
    "a scan that has been through OCR": ([SCAN + lines("Paid", mode=3)], "ok", None),
}


@pytest.mark.parametrize("case", PDFS)
def test_which_pages_are_scans(case):
    pages, status, reason = PDFS[case]
    [document] = read(pdf(*pages), "a.pdf")
    assert document.status == status
    assert reason in document.reason if reason else document.reason is None


def test_a_portfolio_is_read_with_its_files():
    portfolio = pypdfium2.PdfDocument(pdf(lines("Open this in a viewer")))
    portfolio.new_attachment("a.docx").set_data(docx(paragraph("wheat")))
    portfolio.save(file := io.BytesIO())
    assert words(file.getvalue(), "a.pdf") == "Open this in a viewer wheat"


def pasted(text, picture):
    """A Word file with a picture in it."""
    drawing = (
        f'<w:p><w:r><w:drawing><a:blip xmlns:a="{OOXML}/drawingml/2006/main" '
        f'xmlns:r="{RELATION}" r:embed="image"/></w:drawing></w:r></w:p>'
    )
    parts = {"word/a.png": saved(picture), "word/_rels/document.xml.rels": relations(image="a.png")}
    return docx(paragraph(text) + drawing, parts)


@pytest.mark.parametrize(
    ("text", "size", "status"),
    [
        ("", (1000, 600), "empty"),
        ("See below", (1000, 600), "review"),
        ("See below", (300, 100), "ok"),
        (STORY * 2, (1000, 600), "ok"),
    ],
    ids=["alone", "with a line", "a logo", "a figure"],
)
def test_a_scan_pasted_into_word(text, size, status):
    assert read(pasted(text, page_of(size=size)), "a.docx")[0].status == status


def cover_then_scan():
    whole = pypdfium2.PdfDocument(pdf(lines("Annual report")))
    whole.import_pages(pypdfium2.PdfDocument(saved(page_of(STORY), "PDF", resolution=200)))
    whole.save(file := io.BytesIO())
    return file.getvalue()


def on_its_side():
    exif = Image.Exif()
    exif[0x0112] = 6  # as a phone notes how it was held
    return saved(page_of(STORY).rotate(90, expand=True), "JPEG", exif=exif)


SCANS = {
    "clear.png": lambda: saved(page_of(STORY, mode="RGBA", paper=(0, 0, 0, 0))),
    "upside-down.png": lambda: saved(page_of(STORY).rotate(180)),
    "phone.jpg": on_its_side,
    "fax.tif": lambda: saved(page_of(), "TIFF", save_all=True, append_images=[page_of(STORY)]),
    "report.pdf": cover_then_scan,
    "pasted.docx": lambda: pasted("See below", page_of(STORY)),
    "mail.eml": lambda: mail("see", files={"a.png": saved(page_of(STORY))}),
    "scans.zip": lambda: zipped({"a.png": saved(page_of(STORY))}),
}


@needs_tesseract
@pytest.mark.parametrize("name", SCANS)
def test_ocr_reads_what_is_otherwise_left(name):
    data = SCANS[name]()
    assert "--ocr" in read(data, name)[0].reason
    assert "exports rose sharply" in words(data, name, "eng")


@needs_tesseract
def test_a_picture_without_text_is_no_loss():
    blank = saved(page_of())
    assert read(blank, "a.png", "eng")[0].status == "empty"
    assert words(mail("see", files={"a.png": blank}), "a.eml", "eng") == "Récolte see"


@needs_tesseract
def test_writing_that_ocr_cannot_make_out_is_not_ok():
    mirrored = page_of(STORY).transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    [document] = read(saved(mirrored), "a.png", "eng")
    assert (document.status, document.text) == ("empty", "")
    assert "could not make out 1 of 1" in document.reason


@needs_tesseract
def test_languages():
    assert choose_languages("eng") == "eng"
    with pytest.raises(OptionError, match="no language 'xx', only eng"):
        choose_languages("eng+xx")


def test_without_tesseract_the_message_says_how_to_install_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(OptionError, match="apt install tesseract-ocr"):
        choose_languages()

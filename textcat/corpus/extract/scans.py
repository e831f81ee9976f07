"""Pictures of text, read by the Tesseract program.

`ocr`, here and in every reader, is the languages to read them in, as Tesseract names them
("eng+deu"), or None to leave them unread.
"""

import os
import warnings
from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import TYPE_CHECKING

from textcat.corpus.extract import limits
from textcat.corpus.extract.extracted import Extracted, partly_read
from textcat.errors import CorpusError, OptionError

if TYPE_CHECKING:
    from PIL.Image import Image

ADD_OCR = "add --ocr to read scans"
INSTALL = (
    "--ocr needs the Tesseract program; install it with `apt install tesseract-ocr`, "
    "`brew install tesseract` or `winget install UB-Mannheim.TesseractOCR`, and put it on the PATH"
)
# Pillow would hand some other formats, such as EPS, to other programs.
PICTURE_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP")
NOT_LANGUAGES = {"osd", "equ", "snum"}
MOST_LANGUAGES = 5  # each adds to the time that a page takes
PAGE_PIXELS = 400_000  # A4 at 72 dots an inch has 500,000; a signature's banner has fewer
MOST_PIXELS = 36_000_000  # A3 at 400 dots an inch has 31 million
# Tesseract's confidence in a word, of 100. Clean English print gave a mean of 96, and Russian and
# Greek, read as English, 60 and 50.
LEGIBLE = 70
FEW_WORDS = 5  # so few illegible ones are taken for specks in a photograph


def choose_languages(wanted: str | None = None) -> str:
    """The `ocr` for a user's choice, by default all that are installed. Raises OptionError."""
    try:
        listed = _tesseract("--list-langs").splitlines()[1:]
    except CorpusError:
        raise OptionError(INSTALL) from None
    installed = sorted(set(listed) - NOT_LANGUAGES, key=lambda name: (name != "eng", name))
    chosen = wanted.replace(",", "+").split("+") if wanted else installed or ["eng"]
    if missing := [name for name in chosen if name not in installed]:
        raise OptionError(
            f"Tesseract has no language {missing[0]!r}, only {', '.join(installed) or 'none'}; "
            "install its data, such as Debian's tesseract-ocr-deu for German"
        )
    if not wanted and len(chosen) > MOST_LANGUAGES:
        raise OptionError(
            f"Tesseract has {len(chosen)} languages; name those to read, as --ocr-language eng+deu"
        )
    return "+".join(chosen)


def read_picture(data: bytes, ocr: str | None = None) -> list[Extracted]:
    """An image file. A TIFF may have many pages."""
    from PIL import ImageOps, ImageSequence

    assert ocr
    picture = _open(data)
    frames = ImageSequence.Iterator(picture) if picture.format == "TIFF" else [picture]
    count = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
    texts, losses = recognise(map(ImageOps.exif_transpose, frames), count, ocr)
    return [partly_read(texts, losses)]


def pixels_of(data: bytes) -> int | None:
    """The area of a picture, from its header. None if it is in no format that can be read."""
    from PIL import Image

    try:
        picture = _open(data)
    except Image.DecompressionBombError:
        return MOST_PIXELS
    except Exception:  # each of Pillow's formats has its own errors
        return None
    return picture.width * picture.height


def pictures_in(files: Iterable[bytes]) -> Iterator[Image]:
    return map(_open, files)


def recognise(pages: Iterable[Image], count: int, ocr: str) -> tuple[list[str], list[str]]:
    """The text of each of `count` pages, and the losses."""
    from textcat.processes import restart_timer

    if count > limits.MAX_OCR_PAGES:
        raise CorpusError(
            f"its scans are over the limit of {limits.MAX_OCR_PAGES:,} pages; split the document"
        )
    texts, illegible = [], 0
    for page in pages:
        restart_timer()
        text, confidences = _read_page(page, ocr)
        legible = sum(confidences) >= LEGIBLE * len(confidences)
        texts.append(text if legible else "")
        illegible += not legible and len(confidences) > FEW_WORDS
    loss = (
        f"OCR could not make out {illegible:,} of {count:,} scanned pages; "
        f"it read them as {ocr}, so see --ocr-language"
    )
    return texts, [loss] if illegible else []


def _open(data: bytes) -> Image:
    from PIL import Image

    with warnings.catch_warnings(action="ignore"):
        return Image.open(BytesIO(data), formats=PICTURE_FORMATS)


def _read_page(page: Image, ocr: str) -> tuple[str, list[float]]:
    """Its text, and Tesseract's confidence in each word."""
    from PIL import Image

    if page.has_transparency_data:  # or black letters would lie on black
        page = Image.alpha_composite(Image.new("RGBA", page.size, "white"), page.convert("RGBA"))
    elif page.mode.startswith("I;16"):  # Pillow clips these, and does not scale them
        page = page.convert("I").point(lambda value: value / 256)
    page = page.convert("L").reduce(int((page.width * page.height / MOST_PIXELS) ** 0.5) + 1)
    # Never the file itself: Tesseract takes what is no picture for a list of paths and URLs.
    page.save(pixels := BytesIO(), "PPM")
    outputs = ("-c", "tessedit_create_txt=1", "-c", "tessedit_create_tsv=1")
    turn_upright = ("--psm", "1")
    printed = _tesseract("-", "-", "-l", ocr, *turn_upright, *outputs, data=pixels.getvalue())
    rows = [line.split("\t") for line in printed.splitlines()]
    words = [row for row in rows if len(row) == 12 and row[0] == "5" and row[11].strip()]
    return "\n".join(row[0] for row in rows if len(row) == 1), [float(row[10]) for row in words]


def _tesseract(*arguments: str, data: bytes = b"") -> str:
    import subprocess

    try:
        done = subprocess.run(
            ["tesseract", *arguments],
            input=data,
            capture_output=True,
            # Less than the parser's own time, so that no Tesseract outlives it.
            timeout=0.9 * limits.PARSER_SECONDS,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # --jobs decides how many cores work
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError:
        raise CorpusError(INSTALL) from None
    except subprocess.TimeoutExpired as error:
        raise CorpusError(f"OCR of one page took over {error.timeout:g} seconds") from None
    if done.returncode:
        raise CorpusError(f"Tesseract failed: {done.stderr.decode(errors='replace')[-200:]!r}")
    return done.stdout.decode(errors="replace")

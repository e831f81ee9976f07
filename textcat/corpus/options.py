"""What a user may say about how to read a corpus."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from textcat.errors import OptionError

Subset = Literal["apte90", "first3", "first4", "first5", "first6", "first7", "first8", "first9"]
BlankLabels = Literal["skip", "none"]


@dataclass(frozen=True)
class ReadOptions:
    """Whatever is left unsaid is found from the files. A column is a name, or a number from 1."""

    subset: Subset | None = None
    text_columns: tuple[str, ...] = ()
    label_columns: tuple[str, ...] = ()
    id_column: str | None = None
    label_separator: str | None = None
    blank_labels: BlankLabels = "skip"
    encoding: str | None = None
    delimiter: str | None = None
    header: int | None = None  # its line or row; 0 if there is none
    preferred_text_columns: tuple[str, ...] = ()  # a model's; used if a table has them all
    ocr: bool = False  # read scans and images, with Tesseract
    ocr_language: str | None = None  # as "eng+deu"; it implies `ocr`

    @cached_property
    def ocr_languages(self) -> str | None:
        """What the readers of documents take. OptionError if Tesseract cannot read them."""
        if not (self.ocr or self.ocr_language):
            return None
        from textcat.corpus.extract.scans import choose_languages

        return choose_languages(self.ocr_language)

    def __post_init__(self) -> None:
        try:
            b"text".decode(self.encoding or "ascii", "ignore")
        except LookupError, ValueError:
            raise OptionError(
                f"--encoding {self.encoding!r} is unknown; give one such as utf-8, cp1252 or gbk"
            ) from None
        if self.delimiter in ("\\t", "tab"):
            object.__setattr__(self, "delimiter", "\t")
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in "\"'\r\n"):
            raise OptionError("--delimiter takes one character that is no quote, or tab")
        if (self.header or 0) < 0:
            raise OptionError("--header takes the number of a line, or 0 if there is no header")


DEFAULTS = ReadOptions()

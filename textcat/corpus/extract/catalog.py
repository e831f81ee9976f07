"""The document formats, and which of them a file is in."""

from typing import NamedTuple


class Format(NamedTuple):
    module: str  # in formats/
    extensions: tuple[str, ...]
    signatures: tuple[bytes, ...] = ()  # how its files start, in lower case
    isolated: bool = True  # whether its parser could crash or hang


TEXT = Format("text", ("txt", "text", "md", "markdown"), isolated=False)
FORMATS = (
    TEXT,
    Format("sgm", ("sgm",), (b"<!doctype lewis", b"<reuters "), isolated=False),
    Format("html", ("html", "htm", "xhtml"), (b"<!doctype html", b"<html")),
    Format("pdf", ("pdf",), (b"%pdf-",)),
    Format("docx", ("docx",)),
    Format("odt", ("odt",)),
    Format("rtf", ("rtf",), (b"{\\rtf",)),
    Format("eml", ("eml",)),
)
NOT_DOCUMENTS = {
    "an image": "avif bmp eps gif heic ico jpeg jpg png psd svg tif tiff webp",
    "sound or video": "avi flac m4a mkv mov mp3 mp4 ogg wav webm",
    "an archive; unpack it first": "7z bz2 gz rar tar tgz xz zip",
    "a table; give it to `textcat label` by name": "arff csv jsonl ods parquet tsv xls xlsx",
    "a format that textcat cannot read; save it as PDF": "doc epub msg odp pages ppt pptx",
}

BY_EXTENSION = {extension: kind for kind in FORMATS for extension in kind.extensions}
SKIPPED = {
    extension: what
    for what, extensions in NOT_DOCUMENTS.items()
    for extension in extensions.split()
    if extension not in BY_EXTENSION
}
_SIGNATURES = tuple(signature for kind in FORMATS for signature in kind.signatures)


def extension_of(name: str) -> str:
    _, dot, extension = name.rpartition(".")
    return extension.lower() if dot else ""


def format_of(data: bytes, extension: str) -> Format:
    """Content decides where it is plain to see: web pages get saved as .txt, RTF as .docx."""
    start = data[:64].lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    if start.startswith(_SIGNATURES):
        return next(kind for kind in FORMATS if start.startswith(kind.signatures))
    return BY_EXTENSION.get(extension, TEXT)


def is_slow_to_read(name: str) -> bool:
    """Whether, by its extension, a file needs a parser in another process."""
    return BY_EXTENSION.get(extension_of(name), TEXT).isolated

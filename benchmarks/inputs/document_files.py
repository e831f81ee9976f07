"""Write stories as one long document in each format."""

import re
from email.message import EmailMessage
from html import escape
from pathlib import Path
from textwrap import wrap
from zipfile import ZIP_DEFLATED, ZipFile

from benchmarks.inputs.corpus_files import Documents, write_sgml

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
OPEN_DOCUMENT = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "text")
)


def _paragraphs(documents: Documents) -> list[str]:
    """Without the characters that PDF or RTF would need escaped."""
    return [re.sub(r"[^ -~]|[(){}\\]", " ", text) for text, _ in documents]


def _marked_up(documents: Documents, form: str) -> str:
    return "".join(form.format(escape(paragraph)) for paragraph in _paragraphs(documents))


def _write_zip(path: Path, members: dict[str, str]) -> None:
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def write_text(path: Path, documents: Documents) -> None:
    path.write_text("\n\n".join(_paragraphs(documents)))


def write_html(path: Path, documents: Documents) -> None:
    path.write_text(f"<html><body>{_marked_up(documents, '<div><p>{}</p></div>')}</body></html>")


def write_docx(path: Path, documents: Documents) -> None:
    body = _marked_up(documents, "<w:p><w:r><w:t>{}</w:t></w:r></w:p>")
    content = f"<w:document {WORD}><w:body>{body}</w:body></w:document>"
    _write_zip(path, {"word/document.xml": content})


def write_odt(path: Path, documents: Documents) -> None:
    paragraphs = _marked_up(documents, "<text:p>{}</text:p>")
    body = f"<office:body><office:text>{paragraphs}</office:text></office:body>"
    content = f"<office:document-content {OPEN_DOCUMENT}>{body}</office:document-content>"
    _write_zip(path, {"META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def write_rtf(path: Path, documents: Documents) -> None:
    path.write_text("{\\rtf1\\ansi " + "\\par\n".join(_paragraphs(documents)) + "}")


def write_eml(path: Path, documents: Documents) -> None:
    message = EmailMessage()
    message["Subject"] = "Stories"
    message.set_content("\n\n".join(_paragraphs(documents)))
    path.write_bytes(message.as_bytes())


def write_pdf(path: Path, documents: Documents) -> None:
    """A page for each story."""
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    pages = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(documents)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{pages}]/Count {len(documents)}"
        f"/MediaBox[0 0 600 800]/Resources{font}>>",
    ]
    for paragraph in _paragraphs(documents):
        lines = " ".join(f"({line}) '" for line in wrap(paragraph, 140))
        stream = f"BT /F 8 Tf 9 TL 20 780 Td {lines} ET"
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(stream)}>> stream\n{stream}\nendstream")
    body, index = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj {content} endobj\n"
    trailer = f"trailer <</Root 1 0 R/Size {len(objects) + 1}>>\nstartxref\n{len(body)}\n%%EOF"
    path.write_text(body + index + trailer)


# By extension.
DOCUMENT_FILES = {
    "text": write_text,
    "sgm": write_sgml,
    "html": write_html,
    "pdf": write_pdf,
    "docx": write_docx,
    "odt": write_odt,
    "rtf": write_rtf,
    "eml": write_eml,
}

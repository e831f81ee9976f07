"""A mail message: its subject, every body part, forwarded messages and attachments."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

from textcat.corpus.extract import limits, scans
from textcat.corpus.extract.decode import NotTextError, decode_text
from textcat.corpus.extract.extracted import Attachment, Extracted, failed, partly_read
from textcat.corpus.extract.text import BYTE_ORDER_MARKS, decode_declared, visible_text
from textcat.errors import CorpusError

if TYPE_CHECKING:
    from email.message import Message

# Signatures, keys, business cards, styles and servers' records say nothing of the topic.
NO_CONTENT = (
    r"application/(?:(?:x-)?pkcs7-signature|pgp-signature|pgp-keys|applefile|javascript)|font/.*"
    r"|text/(?:(?:x-)?vcard|rfc822-headers|css|javascript)|message/.*(?:status|notification|report)"
)
NO_CONTENT_FILES = (".p7s", ".vcf", ".sig", "signature.asc")
ENCRYPTED = "it is encrypted or sealed; save a copy from your mail program"
UNDIVIDED = "it is damaged: the boundary between its parts is missing"
SEALED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
LONGEST_STUB = 2000  # characters: "view this mail in a browser", and a legal footer
ICON_PIXELS = 40_000  # 200 by 200 has no room for a sentence
LOGO_BYTES = 100_000  # for a picture whose size cannot be told


@dataclass
class Mail:
    """What has been found in a message so far. Outlook's files are gathered in it too."""

    texts: list[str] = field(default_factory=list)
    losses: list[str] = field(default_factory=list)
    attachments: list[Attachment] = field(default_factory=list)

    def add_body(self, text: str) -> None:
        before, armour, _ = text.partition("-----BEGIN PGP MESSAGE-----")
        self.texts.append(before)
        if armour:
            self.losses.append(ENCRYPTED)

    def attach(self, name: str, data: bytes, is_picture: bool, inline: bool) -> None:
        """A logo is left out, and is no loss. A picture as large as a page may be one."""
        if is_picture:
            pixels = scans.pixels_of(data)
            if pixels is None:
                if inline and len(data) < LOGO_BYTES:
                    return
            elif pixels < (scans.PAGE_PIXELS if inline else ICON_PIXELS):
                return
        if not name.lower().endswith(NO_CONTENT_FILES):
            self.attachments.append(Attachment(name, data))

    def document(self) -> Extracted:
        return partly_read(self.texts, list(dict.fromkeys(self.losses)), self.attachments)


def better_body(plain: str, html: str) -> str:
    """Of two forms of one body: the plain one, unless it is a stub that lacks the other's words."""
    ours, theirs = (set(re.findall(r"\w+", text.lower())) for text in (plain, html))
    if len(theirs - ours) * 5 <= len(theirs):
        return plain
    # If the HTML is much the shorter, it may be the stub.
    return html if len(theirs) * 3 >= len(ours) else f"{plain}\n\n{html}"


def read_eml(data: bytes, ocr: str | None = None) -> list[Extracted]:
    message = _parse(data)
    mail = Mail()
    _add_message(message, mail)
    if len(mail.texts) == 1 and not mail.attachments and mail.losses == [UNDIVIDED]:
        return [failed(UNDIVIDED)]
    return [mail.document()]


def _parse(data: bytes) -> Message:
    from email import message_from_bytes

    recoded = data.startswith(BYTE_ORDER_MARKS[1:]) or data[:8].count(0) == 4  # UTF-16
    data = decode_text(data).encode() if recoded else data.removeprefix(codecs.BOM_UTF8)
    if b"\0" not in data:  # which only an attachment that was sent as it is has
        # `email` is misled by a space after a transfer encoding, or on the line below a header.
        data = b"\n".join([line.rstrip(b" \t") for line in data.lstrip().splitlines()])
    message = message_from_bytes(data, _part_class())
    for part in message.walk() if recoded else ():
        if part.get_content_maintype() == "text" and not _is_armoured(part):
            part.set_param("charset", "utf-8")
    return message


@cache
def _part_class() -> Any:
    from email.message import Message

    class Part(Message):
        """Stops the parser as soon as a message has too many parts, or too deep ones."""

        depth = 0
        root: Any = None
        parts = 0

        def attach(self, part: Any) -> None:
            part.depth, part.root = self.depth + 1, self if self.root is None else self.root
            part.root.parts += 1
            check_mail_size(part.depth, part.root.parts)
            super().attach(part)

    return Part


def check_mail_size(depth: int, parts: int) -> None:
    if depth > limits.MAX_MAIL_DEPTH:
        raise CorpusError(f"its parts are nested over the limit of {limits.MAX_MAIL_DEPTH} deep")
    if parts > limits.MAX_MAIL_PARTS:
        raise CorpusError(f"its parts are over the limit of {limits.MAX_MAIL_PARTS:,}")


def _add_message(message: Message, mail: Mail) -> None:
    raw = next((value for name, value in message.raw_items() if name.lower() == "subject"), "")
    mail.texts.append(_header_text(raw, message))
    _add_part(message, mail)


def _add_part(part: Any, mail: Mail) -> None:
    kind = part.get_content_type()
    if any(type(defect).__name__ == "CloseBoundaryNotFoundDefect" for defect in part.defects):
        mail.losses.append("it is cut short; get a whole copy")
    if kind in SEALED:
        mail.losses.append(ENCRYPTED)
    elif re.fullmatch(NO_CONTENT, kind):
        pass
    elif not part.is_multipart():
        _add_leaf(part, kind, mail)
    elif kind == "multipart/alternative":
        _add_alternatives(part.get_payload(), mail)
    elif kind.startswith("multipart/"):
        for inner in part.get_payload():
            _add_part(inner, mail)
    elif _is_armoured(part):  # against the standard, so `email` has parsed it undecoded
        inner = part.get_payload(0)
        headers = "".join(f"{name}: {value}\n" for name, value in inner.raw_items())
        body = inner.get_payload()
        part.set_payload(f"{headers}\n{body}" if isinstance(body, str) else inner.as_string())
        mail.attachments.append(Attachment("forwarded.eml", part.get_payload(decode=True).strip()))
    else:
        _add_message(part.get_payload(0), mail)


def _add_alternatives(forms: list[Any], mail: Mail) -> None:
    """One body of them all. Apple Mail puts attachments in the HTML form alone."""
    body = ""
    for form in sorted(forms, key=lambda form: form.get_content_type() != "text/plain"):
        kind = form.get_content_type()
        is_whole = len(body) > LONGEST_STUB or (body and kind != "text/html")
        if is_whole and not form.is_multipart() and kind.startswith("text/"):
            continue
        found = Mail([], mail.losses, mail.attachments)
        _add_part(form, found)
        text = "\n\n".join(found.texts).strip()
        body = better_body(body, text) if body else text
    mail.texts.append(body)


def _add_leaf(part: Any, kind: str, mail: Mail) -> None:
    content, name = part.get_payload(decode=True), _file_name(part)
    attached = part.get_content_disposition() == "attachment"
    if not content or content.isspace():
        return
    if kind.startswith("multipart/"):
        mail.losses.append(UNDIVIDED)
    elif kind in ("text/plain", "text/html", "text/enriched") and not (attached or name):
        text = decode_declared(content, part.get_content_charset())
        mail.add_body(visible_text(text) if kind == "text/html" else text)
    else:
        is_picture = kind.startswith("image/")
        if kind.startswith("text/") and (charset := part.get_content_charset()):
            with suppress(NotTextError):  # some programs call every attachment text
                if not content.startswith(b"%PDF") and b"\0" not in content[:100]:
                    content = decode_declared(content, charset).encode("utf-8-sig")
        if is_picture and attached and (id := str(part.get("content-id", "")).strip("<> ")):
            attached = not _is_shown(id, part)
        if "." not in name:
            name = f"{name or 'unnamed'}.{kind.partition('/')[2].replace('plain', 'txt')}"
        mail.attach(name, content, is_picture, inline=not attached)


def _is_shown(content_id: str, part: Any) -> bool:
    """Whether the HTML shows this picture. Gmail gives an id to those that it does not, too."""
    pages = (one for one in (part.root or part).walk() if one.get_content_type() == "text/html")
    link = f"cid:{content_id}".encode(errors="replace")
    return any(link in page.get_payload(decode=True) for page in pages)


def _is_armoured(part: Message) -> bool:
    encoding = str(part.get("content-transfer-encoding", "")).lower()
    return encoding in ("base64", "quoted-printable")


def _file_name(part: Message) -> str:
    try:
        return _header_text(part.get_filename(""), part)
    except ValueError, NotTextError:
        return "unnamed"


def _header_text(value: str, message: Message) -> str:
    """Encoded words are decoded like bodies. Raw bytes are in UTF-8, or the body's charset."""
    from email.errors import HeaderParseError
    from email.header import decode_header

    raw = " ".join(value.split()).encode(errors="surrogateescape")
    if raw.isascii() and b"=?" not in raw and b"\x1b" not in raw:
        return raw.decode()
    try:
        words = decode_header(raw.decode("latin-1"))
    except HeaderParseError:
        words = [(raw, None)]
    text = ""
    for word, charset in words:
        data = word.encode("latin-1") if isinstance(word, str) else word
        if not charset and data.decode(errors="ignore").encode() == data and b"\x1b" not in data:
            charset = "utf-8"
        charset = charset or next(filter(None, message.get_charsets()), None)
        text += decode_declared(data, charset and charset.partition("*")[0])
    return text

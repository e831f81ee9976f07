"""Mail: the subject, and the body in one of its forms. Attachments are left out."""

import codecs
import email
import email.policy
from email.message import Message

from textcat.corpus.extract.decode import decode_text
from textcat.corpus.extract.extracted import Extracted, failed
from textcat.corpus.extract.formats.html import visible_text


def read(data: bytes) -> list[Extracted]:
    # `email` leaves a body undecoded if a space follows the name of its transfer encoding.
    lines = (line.rstrip(b" \t") for line in data.removeprefix(codecs.BOM_UTF8).splitlines())
    message = email.message_from_bytes(b"\n".join(lines), policy=email.policy.default)
    bodies = (_text_of(message.get_body([form])) for form in ("plain", "html"))
    body = next((text for text in bodies if text.strip()), "")
    if not body and any(map(_is_undivided, message.walk())):
        return [failed("it is damaged: the boundary between its parts is missing")]
    return [Extracted(f"{message.get('subject', '')}\n\n{body}".strip())]


def _is_undivided(part: Message) -> bool:
    content = part.get_payload(decode=True)  # None, once it is divided
    return part.get_content_maintype() == "multipart" and bool(content)


def _text_of(part: Message | None) -> str:
    content = part.get_payload(decode=True) if part is not None else None
    if part is None or not isinstance(content, bytes):
        return ""
    try:
        text = content.decode(part.get_content_charset("ascii"))
    except (LookupError, ValueError):  # the mail names no charset, or a wrong one
        text = decode_text(content)
    return visible_text(text) if part.get_content_subtype() == "html" else text

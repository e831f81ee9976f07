"""Outlook's .msg files: a compound file with a stream for each property of the message.

Microsoft's [MS-OXMSG] gives the layout, and [MS-OXPROPS] the numbers. python-oxmsg is not used
because it reads neither a forwarded message nor a body that is only RTF.
"""

import struct
from io import BytesIO
from typing import Any

from textcat.corpus.extract.extracted import Extracted
from textcat.corpus.extract.mail import (
    ENCRYPTED,
    LONGEST_STUB,
    Mail,
    better_body,
    check_mail_size,
)
from textcat.corpus.extract.office import read_office
from textcat.corpus.extract.text import decode_declared, visible_text

SUBJECT, BODY, RTF_BODY, HTML_BODY = 0x0037, 0x1000, 0x1009, 0x1013
FILE_DATA, SHORT_NAME, FILE_NAME, MIME_TYPE, CONTENT_ID = 0x3701, 0x3704, 0x3707, 0x370E, 0x3712
INTERNET_CODE_PAGE, MESSAGE_CODE_PAGE = 0x3FDE, 0x3FFD
UNICODE, EIGHT_BIT, BINARY, FOLDER, INTEGER = 0x001F, 0x001E, 0x0102, 0x000D, 0x0003
ATTACHMENT = "__attach_version1.0_"
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".wmf", ".emf", ".emz", ".wmz")
# Windows' numbers for the encodings that Python does not know as cpNNN.
CODE_PAGES = {20127: "ascii", 20866: "koi8-r", 21866: "koi8-u", 51932: "euc-jp", 51949: "euc-kr"}
CODE_PAGES |= {54936: "gb18030", 50220: "iso-2022-jp", 50221: "iso-2022-jp", 1252: "windows-1252"}
CODE_PAGES |= {28590 + part: f"iso-8859-{part}" for part in range(1, 16)} | {65001: "utf-8"}


class Properties:
    """Those of a message or an attachment: one folder of the compound file."""

    def __init__(self, file: Any, folder: Any, path: list[str]) -> None:
        self.file, self.folder, self.path = file, folder, path

    def data(self, number: int, kind: int = BINARY) -> bytes:
        return self._stream(f"__substg1.0_{number:04X}{kind:04X}")

    def text(self, number: int, charset: str | None = None) -> str:
        if data := self.data(number, UNICODE):
            return data.decode("utf-16-le", "replace").rstrip("\0")
        data = (self.data(number, EIGHT_BIT) or self.data(number)).rstrip(b"\0")
        return decode_declared(data, charset) if data else ""

    def charset(self, number: int) -> str | None:
        header = 24 if self.path else 32
        table = self._stream("__properties_version1.0")[header:]
        for kind, found, value in struct.iter_unpack("<HH4xI4x", table[: len(table) // 16 * 16]):
            if (kind, found) == (INTEGER, number):
                return CODE_PAGES.get(value, f"cp{value}")
        return None

    def folders(self, prefix: str) -> list[Properties]:
        found = (kid for kid in self.folder.kids if kid.name.startswith(prefix))
        return [Properties(self.file, kid, [*self.path, kid.name]) for kid in found]

    def _stream(self, name: str) -> bytes:
        if name.lower() not in self.folder.kids_dict:
            return b""
        return self.file.openstream([*self.path, name]).read()


def read_msg(data: bytes, ocr: str | None = None) -> list[Extracted]:
    import olefile

    mail = Mail()
    with olefile.OleFileIO(BytesIO(data), raise_defects=olefile.DEFECT_FATAL) as file:
        message = Properties(file, file.root, [])
        if not message.folders("__substg1.0_"):
            raise ValueError("it has no message")
        _add_message(message, mail)
        if any("stream" in problem for _, problem in file.parsing_issues):
            mail.losses.append("it is cut short; get a whole copy")
    return [mail.document()]


def _add_message(message: Properties, mail: Mail) -> None:
    attachments = message.folders(ATTACHMENT)
    check_mail_size(len(message.path) // 2, len(attachments))
    internet = message.charset(INTERNET_CODE_PAGE)
    charset = message.charset(MESSAGE_CODE_PAGE) or internet
    body, html = message.text(BODY, charset).strip(), message.text(HTML_BODY, internet)
    if html and len(body) <= LONGEST_STUB:
        body = better_body(body, visible_text(html))
    if not body and (packed := message.data(RTF_BODY)):
        from compressed_rtf import decompress

        body = read_office(decompress(packed))[0].text
    mail.texts.append(message.text(SUBJECT, charset))
    mail.add_body(body)
    for attachment in attachments:
        _add_attachment(attachment, mail, charset, html)


def _add_attachment(attachment: Properties, mail: Mail, charset: str | None, html: str) -> None:
    name = attachment.text(FILE_NAME, charset) or attachment.text(SHORT_NAME, charset) or "unnamed"
    kind = attachment.text(MIME_TYPE).lower()
    inner = attachment.folders(f"__substg1.0_{FILE_DATA:04X}{FOLDER:04X}")
    if inner and inner[0].folders("__properties_version1.0"):
        _add_message(inner[0], mail)
    elif not (data := attachment.data(FILE_DATA)):
        mail.losses.append(f"an attachment could not be read: {name!r} (it is a link or an object)")
    elif kind == "multipart/signed":  # the whole message, as it was sent
        mail.attach("signed.eml", data, is_picture=False, inline=False)
    elif name.lower().endswith((".p7m", ".rpmsg")):
        mail.losses.append(ENCRYPTED)
    else:
        id = attachment.text(CONTENT_ID)
        inline = bool(id) and (not html or f"cid:{id}" in html)
        mail.attach(
            name, data, kind.startswith("image/") or name.lower().endswith(PICTURES), inline
        )

"""Writers of small files in each format."""

import io
import struct
import tarfile
import zipfile
from email.message import EmailMessage

from PIL import Image, ImageDraw, ImageFont

from textcat.corpus.extract.documents import documents_from_bytes

BINARY = bytes(range(256)) * 4
OOXML = "http://schemas.openxmlformats.org"
WORD = f'xmlns:w="{OOXML}/wordprocessingml/2006/main"'
RELATION = f"{OOXML}/officeDocument/2006/relationships"


def read(data, name, ocr=None):
    return list(documents_from_bytes(data, name, ocr))


def words(data, name, ocr=None):
    [document] = read(data, name, ocr)
    assert document.status == "ok", document.reason
    return " ".join(document.text.split())


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members, compression=""):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for name, content in members.items():
            item = tarfile.TarInfo(name)
            if content is None:
                item.type, item.linkname = tarfile.SYMTYPE, "elsewhere"
            item.size = len(content or b"")
            archive.addfile(item, io.BytesIO(content or b""))
    return buffer.getvalue()


def paragraph(*runs):
    return "<w:p>" + "".join(f"<w:r><w:t>{run}</w:t></w:r>" for run in runs) + "</w:p>"


def relations(**targets):
    items = "".join(
        f'<Relationship Id="{kind}" Type="{RELATION}/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    return f'<Relationships xmlns="{OOXML}/package/2006/relationships">{items}</Relationships>'


def docx(body, parts=(), spaces=WORD, main="word/document.xml"):
    document = f"<w:document {spaces}><w:body>{body}</w:body></w:document>"
    return zipped({"_rels/.rels": relations(officeDocument=main), main: document, **dict(parts)})


def pptx(*texts):
    spaces = (
        f'xmlns:p="{OOXML}/presentationml/2006/main" xmlns:a="{OOXML}/drawingml/2006/main" '
        f'xmlns:r="{RELATION}"'
    )
    shapes = "".join(
        f"<p:sp><p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>"
        for text in texts
    )
    slides = '<p:sldIdLst><p:sldId id="256" r:id="slide"/></p:sldIdLst>'
    slide = f"<p:sld {spaces}><p:cSld><p:spTree>{shapes}</p:spTree></p:cSld></p:sld>"
    return zipped(
        {
            "_rels/.rels": relations(officeDocument="ppt/presentation.xml"),
            "ppt/presentation.xml": f"<p:presentation {spaces}>{slides}</p:presentation>",
            "ppt/_rels/presentation.xml.rels": relations(slide="slides/slide1.xml"),
            "ppt/slides/slide1.xml": slide,
        }
    )


def epub(body):
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:'
            'container"><rootfiles><rootfile full-path="a.opf"/></rootfiles></container>',
            "a.opf": '<package xmlns="http://www.idpf.org/2007/opf"><manifest><item id="a" '
            'href="a.xhtml" media-type="application/xhtml+xml"/></manifest>'
            '<spine><itemref idref="a"/></spine></package>',
            "a.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{body}</body></html>',
        }
    )


def odt(body, manifest="", prologue=""):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "text", "table", "manifest")
    )
    content = f"<office:body><office:text>{body}</office:text></office:body>"
    content = f"{prologue}<office:document-content {spaces}>{content}</office:document-content>"
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "META-INF/manifest.xml": f"<manifest:manifest {spaces}>{manifest}</manifest:manifest>",
            "content.xml": content,
        }
    )


def lines(*texts, mode=0):
    """What a PDF page draws to show these lines. Mode 3 is invisible."""
    shown = " ".join(f"({text}) Tj 0 -14 Td" for text in texts)
    return f"BT /F 12 Tf {mode} Tr 20 700 Td {shown} ET "


def drawn_picture(width=600, height=800):
    return f"q {width} 0 0 {height} 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q "


def pdf(*pages, trailer=""):
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    text = (
        "%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n"
        f"2 0 obj <</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 600 800]/Resources"
        "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj\n"
    )
    for number, page in enumerate(pages):
        text += (
            f"{3 + 2 * number} 0 obj <</Type/Page/Parent 2 0 R/Contents {4 + 2 * number} 0 R>> "
            f"endobj\n{4 + 2 * number} 0 obj <</Length {len(page)}>> stream\n{page}\n"
            "endstream endobj\n"
        )
    return f"{text}trailer <</Root 1 0 R{trailer}>>\n%%EOF".encode()


def page_of(text="", size=(1000, 600), mode="L", paper="white"):
    page = Image.new(mode, size, paper)
    ImageDraw.Draw(page).text((40, 40), text, "black", ImageFont.load_default(36), spacing=16)
    return page


def saved(picture, format="PNG", **options):
    picture.save(buffer := io.BytesIO(), format, **options)
    return buffer.getvalue()


def mail(plain=None, html=None, charset="utf-8", subject="Récolte", files=(), **attaching):
    message = EmailMessage()
    message["From"] = "someone@example.org"
    message["Subject"] = subject
    for subtype, body in (("plain", plain), ("html", html)):
        if body is not None:
            message.add_alternative(body, subtype=subtype, charset=charset, cte="base64")
    for name, content in dict(files).items():
        kind = ("image", "png") if name.endswith("png") else ("application", "octet-stream")
        message.add_attachment(content, *kind, filename=name, **attaching)
    return message.as_bytes()


def mbox(*messages):
    return b"".join(
        b"From a@example.org Sat Jan  3 01:05:34 1987\n%b\n\n" % one for one in messages
    )


def story(number, body):
    return f'<REUTERS NEWID="{number}"><TEXT><BODY>{body}</BODY></TEXT></REUTERS>\n'.encode()


def compound_file(tree):
    """Microsoft's container, from nested dictionaries of streams under 4,096 bytes each."""
    end, none = 0xFFFFFFFE, 0xFFFFFFFF
    entries, small, small_chain = [], bytearray(), []

    def chain(start, count):
        return [*range(start + 1, start + count), end] if count else []

    def add(name, content):
        entry = {"name": name, "next": none, "child": none, "start": end, "size": 0, "kind": 2}
        entries.append(entry)
        number = len(entries) - 1
        if isinstance(content, dict):
            entry["kind"] = 1
            for inner in content.items():
                entries[added := add(*inner)]["next"] = entry["child"]
                entry["child"] = added
        elif content:
            entry.update(start=len(small_chain), size=len(content))
            small_chain.extend(chain(len(small_chain), -(-len(content) // 64)))
            small.extend(content + bytes(-len(content) % 64))
        return number

    def packed(name, next, child, start, size, kind):
        name = f"{name}\0".encode("utf-16-le")
        fields = (name, len(name), kind, 1, none, next, child, start, size)
        return struct.pack("<64sHBBIII36xIQ", *fields)

    def table(numbers):
        return struct.pack(f"<{len(numbers)}I", *numbers) + b"\xff" * (-len(numbers) * 4 % 512)

    add("Root Entry", tree)
    entries[0].update(kind=5, start=1, size=len(small))
    sectors, links, starts = b"", [0xFFFFFFFD], []
    for part in (bytes(small), table(small_chain), b"".join(packed(**one) for one in entries)):
        starts.append(len(links))
        links += chain(len(links), -(-len(part) // 512))
        sectors += part + bytes(-len(part) % 512)
    header = struct.pack(
        "<8s16x5H10x8I",
        *(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 62, 3, 0xFFFE, 9, 6),
        *(1, starts[2], 0, 4096, starts[1], starts[2] - starts[1], end, 0),
    )
    return (header + bytes(4)).ljust(512, b"\xff") + table(links) + sectors


def outlook(properties, *attachments, table=bytes(32)):
    """The tree of a message or an attachment. `properties` are by number and type, in hex."""
    tree = {"__properties_version1.0": table}
    for tag, value in properties.items():
        tree[f"__substg1.0_{tag}"] = value.encode("utf-16-le") if isinstance(value, str) else value
    return tree | {f"__attach_version1.0_#{n:08X}": one for n, one in enumerate(attachments)}

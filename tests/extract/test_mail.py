import base64
import struct
from email import message_from_bytes, policy

import pytest
from compressed_rtf import compress

from tests.extract.samples import (
    BINARY,
    compound_file,
    docx,
    drawn_picture,
    lines,
    mail,
    outlook,
    page_of,
    paragraph,
    pdf,
    read,
    saved,
    words,
    zipped,
)

STORY = "Wheat exports rose sharply."
LOGO, SCAN = saved(page_of(size=(320, 130))), saved(page_of())
PLAIN = "Content-Type: text/plain\n\n"
FORWARDED = f"Subject: Wheat\n{PLAIN}{STORY}"
FILE = "Content-Disposition: attachment; filename="


def multipart(*parts, kind="mixed", subject="Subject: s\n"):
    inside = "".join(f"--{kind}\n{part}\n" for part in parts)
    return f"{subject}Content-Type: multipart/{kind}; boundary={kind}\n\n{inside}--{kind}--\n"


def armoured(headers, data):
    return f"{headers}\nContent-Transfer-Encoding: base64\n\n{base64.encodebytes(data).decode()}"


def forwarding(data):
    message = message_from_bytes(mail("see"), policy=policy.default)
    message.add_attachment(message_from_bytes(data, policy=policy.default))
    return message.as_bytes()


THAI = base64.b64encode("ส่งออกข้าว".encode("cp874")).decode()
WHOLE = {
    "text after a picture": (
        multipart(
            f"{PLAIN}Hello,",
            armoured("Content-Type: image/png\nContent-Disposition: inline; filename=a", b"\0"),
            PLAIN + STORY,
        ),
        f"s Hello, {STORY}",
    ),
    "forwarded": (forwarding(FORWARDED.encode()), f"Récolte see Wheat {STORY}"),
    "forwarded in base64": (
        multipart(armoured("Content-Type: message/rfc822", FORWARDED.encode())),
        f"s Wheat {STORY}",
    ),
    "attachments": (
        mail(
            "see",
            files={
                "a.txt": b"one",
                "b.docx": docx(paragraph("two")),
                "c.zip": zipped({"c.pdf": pdf(lines("three"))}),
                "d.eml": mail("four", subject="", files={"e": b"five"}),
                "blank.txt": b" ",
            },
        ),
        "Récolte see one two three four five",
    ),
    "an attachment's charset": (
        multipart(armoured(f"Content-Type: text/csv; charset=koi8-r\n{FILE}a.csv", b"\xc4\xc1")),
        "s да",
    ),
    "an attachment in the HTML form alone": (
        multipart(
            f"{PLAIN}see",
            multipart("Content-Type: text/html\n\nsee", f"{FILE}a.txt\n\nwheat", subject=""),
            kind="alternative",
        ),
        "s see wheat",
    ),
    "both forms": (mail("wheat rose", "<p>wheat rose</p>"), "Récolte wheat rose"),
    "only HTML": (mail(html="<style>x</style>blé", charset="latin-1"), "Récolte blé"),
    "a blank plain form": (mail(" ", "<p>wheat</p>"), "Récolte wheat"),
    "a stub": (mail("Please view this mail in a browser.", f"<p>{STORY}"), f"Récolte {STORY}"),
    "a stub in HTML": (mail(STORY, "<img src=a>"), f"Récolte {STORY}"),
    "padded lines": (mail("wheat rose").replace(b"\n", b" \r\n"), "Récolte wheat rose"),
    "UTF-16": (FORWARDED.encode("utf-16-le"), f"Wheat {STORY}"),
    "UTF-16, declared": (
        "Subject: Blé\nContent-Type: text/plain; charset=utf-16\n\nblé".encode("utf-16"),
        "Blé blé",
    ),
    "a Thai subject": (
        f"Subject: =?windows-874?B?{THAI}?=\nContent-Type: text/plain; charset=windows-874\n"
        f"Content-Transfer-Encoding: base64\n\n{THAI}",
        "ส่งออกข้าว ส่งออกข้าว",
    ),
    "a character split between words": (
        "Subject: Re: =?utf-8?q?bl=C3?=\n =?utf-8?q?=A9?= dur\n\n",
        "Re: blé dur",
    ),
    "a raw subject": (
        "Subject: да\nContent-Type: text/plain; charset=koi8-r\n\nнет".encode("koi8-r"),
        "да нет",
    ),
    "no charset": ("Subject: Blé\n\nLe café était très bon", "Blé Le café était très bon"),
    "a charset with NUL": (b"Content-Type: text/plain; charset=a\0\n\nwheat", "wheat"),
    "a logo": (mail(STORY, files={"a.png": LOGO}, disposition="inline"), f"Récolte {STORY}"),
    "a logo that is shown though attached": (
        mail(html="<img src='cid:a'>wheat", files={"a.png": LOGO}, cid="<a>"),
        "Récolte wheat",
    ),
    "a signature": (
        multipart(PLAIN + STORY, armoured("Content-Type: application/pkcs7-signature", BINARY)),
        f"s {STORY}",
    ),
}


def as_bytes(data):
    return data.encode() if isinstance(data, str) else data


@pytest.mark.parametrize("case", WHOLE)
def test_mail_is_read_whole(case):
    data, text = WHOLE[case]
    assert words(as_bytes(data), "a.eml") == text


PARTLY = {
    "'a.pdf' (it is damaged": mail(STORY, files={"a.pdf": b"%PDF-1.4"}),
    "'a.bin' (it holds binary": mail(STORY, files={"a.bin": BINARY}),
    "'a.png' (it is an image; add --ocr": mail(STORY, files={"a.png": LOGO}, cid="<unused>"),
    "'pasted.png'": mail(STORY, files={"pasted.png": SCAN}, disposition="inline"),
    "no text layer": mail(STORY, files={"a.pdf": pdf(drawn_picture())}),
    "1 of 2 pages": mail(STORY, files={"a.pdf": pdf(lines("oil"), drawn_picture())}),
    "'a.zip#b.mp3'": mail(STORY, files={"a.zip": zipped({"a.txt": "oil", "b.mp3": "a"})}),
    "and 2 more": mail(STORY, files={f"{n}.bin": BINARY for n in range(5)}),
    "cut short": mail(STORY, files={"a.txt": b"oil " * 99})[:-99],
    "encrypted": multipart(PLAIN + STORY, armoured("Content-Type: application/pkcs7-mime", BINARY)),
    "sealed": f"{PLAIN}{STORY}\n-----BEGIN PGP MESSAGE-----\n\nhQEMA",
}


@pytest.mark.parametrize("reason", PARTLY)
def test_mail_that_is_read_in_part_says_what_was_left(reason):
    [document] = read(as_bytes(PARTLY[reason]), "a.eml")
    assert document.status == "review"
    assert STORY in document.text and reason in document.reason


@pytest.mark.parametrize("name", ["maildir-message", "1700000000.M1P2.example.md", "a.txt", ""])
@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
def test_mail_is_known_by_its_headers(name, newline):
    assert words(mail(STORY).replace(b"\n", newline), name) == f"Récolte {STORY}"


@pytest.mark.parametrize("text", ["Title: Wheat\nFrom: a farm\n\nrose", "From Paris\nDate: today"])
def test_other_headings_are_not_mail(text):
    assert words(text.encode(), "note") == " ".join(text.split())


@pytest.mark.parametrize(
    "header",
    [
        b"Content-Type: text/plain; charset*",
        b"Content-Type: text/plain; charset*0*=a\0''b",
        b"Content-Type: multipart/related; boundary=b\n\n--b\nContent-Type: multipart/related",
    ],
)
def test_a_header_that_trips_the_mail_parser_costs_one_file(header):
    [document] = read(header + b"\n\nwheat", "a.eml")
    # Which of these it reads depends on the version of Python.
    assert document.text == "wheat" or "damaged" in document.reason


def code_page(number):
    return bytes(32) + struct.pack("<HH4xI4x", 3, 0x3FFD, number)


def attached(name, data, **more):
    return outlook({"3707001F": name, "37010102": data, **more})


INNER = outlook({"0037001F": "Wheat", "1000001F": STORY})
OUTLOOK = {
    "unicode": (INNER, f"Wheat {STORY}"),
    "code page": (outlook({"0037001E": b"\xe4\xe0\0"}, table=code_page(1251)), "да"),
    "html": (outlook({"10130102": b"<p>wheat</p>"}), "wheat"),
    "rtf": (outlook({"10090102": compress(rb"{\rtf1\ansi wheat}")}), "wheat"),
    "forwarded": (outlook({"1000001F": "see"}, outlook({"3701000D": INNER})), f"see Wheat {STORY}"),
    "attachment": (
        outlook(
            {"1000001F": "see"},
            attached("a.docx", docx(paragraph("wheat"))),
            attached("image001.png", LOGO, **{"3712001F": "a"}),
        ),
        "see wheat",
    ),
}


@pytest.mark.parametrize("case", OUTLOOK)
@pytest.mark.parametrize("name", ["a.MSG", "a"])
def test_outlook_messages(case, name):
    tree, text = OUTLOOK[case]
    assert words(compound_file(tree), name) == text


def test_an_outlook_message_with_losses_is_never_ok():
    data = compound_file(outlook({"1000001F": STORY}, attached("a.bin", BINARY)))
    [document] = read(data, "a.msg")
    assert (document.status, document.text) == ("review", STORY)
    assert "'a.bin'" in document.reason
    for length in range(600, len(data) - 512, 200):
        assert read(data[:length], "a.msg")[0].status != "ok"

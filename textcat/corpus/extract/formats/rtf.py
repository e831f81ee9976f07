"""Rich Text Format."""

import codecs
import re

from striprtf.striprtf import rtf_to_text

from textcat.corpus.extract.extracted import Extracted, failed

# Pictures are long runs of hexadecimal digits, which striprtf would step through one by one.
PICTURE = re.compile(r"(?<=[\s}])[0-9a-fA-F\r\n]{512,}")


def read(data: bytes) -> list[Extracted]:
    markup = data.removeprefix(codecs.BOM_UTF8).decode("latin-1").strip("\0\t\n\r ")
    if not markup.startswith("{\\rtf"):
        raise ValueError("it does not start with {\\rtf")
    if not markup.endswith("}") and markup.count("{") > markup.count("}"):
        return [failed("it is cut short; get a whole copy")]
    if "\\bin" not in markup:
        markup = PICTURE.sub("", markup)
        # striprtf applies the file's code page only to escaped bytes.
        markup = re.sub("[\x80-\xff]", lambda byte: f"\\'{ord(byte[0]):x}", markup)
    text = rtf_to_text(markup, errors="replace")
    # RTF spells a character beyond the first 65,536 as two halves.
    return [Extracted(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))]

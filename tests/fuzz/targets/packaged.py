"""The first byte chooses among Outlook's messages, office files, and a workbook as a corpus."""

import io
from zipfile import ZipFile

import xlsxwriter
from oracles import read, saved

from tests.extract.samples import compound_file, docx, odt, outlook, paragraph, zipped
from textcat.corpus.extract.office import read_office
from textcat.corpus.extract.outlook import read_msg

# What an error in textcat's own code would be. In use, any error calls the file damaged.
SLIPS = (AttributeError, TypeError, NameError, LookupError)
MESSAGE = outlook(
    {"0037001F": "Récolte", "1000001F": "wheat"},
    outlook({"3707001F": "a.txt", "37010102": b"corn"}),
)
ROWS = b'<row r="3"><c r="A3" t="inlineStr"><is><t>oil fell</t></is></c></row>'
SEEDS = [
    b"\0" + compound_file(MESSAGE),
    b"\1" + paragraph("wheat").encode(),
    b"\2<text:p>wheat</text:p>",
    b"\3" + ROWS,
]


def workbook(rows):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["text", "labels"])
        sheet.write_row(1, 0, ["wheat rose", "grain"])
    parts = {name: ZipFile(file).read(name) for name in ZipFile(file).namelist()}
    return zipped(
        {n: it.replace(b"</sheetData>", rows + b"</sheetData>") for n, it in parts.items()}
    )


def check(data):
    mode, data = int.from_bytes(data[:1]) % 4, data[1:]
    if mode == 3:
        read(saved("table.xlsx", workbook(data)))
        return
    markup = data.decode(errors="ignore")
    try:
        [document] = read_office((docx, odt)[mode - 1](markup)) if mode else read_msg(data)
    except Exception as error:
        place = error.__traceback__
        while place.tb_next:
            place = place.tb_next
        if isinstance(error, SLIPS) and place.tb_frame.f_globals["__name__"].startswith("textcat"):
            raise
        return
    document.text.encode()  # no undecoded bytes

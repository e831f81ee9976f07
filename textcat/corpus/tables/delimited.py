"""Cut the lines of a CSV or TSV file into cells, once its dialect is known."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from math import inf
from typing import NamedTuple

BAD_QUOTE = "a quote is not closed, or text follows it; inside a quoted cell, write {0} as {0}{0}"
# The csv module refuses a carriage return in an unquoted cell, so this stands in for it.
HIDDEN_CR = "\ud800"
REREAD_LINES = 200

NumberedRecord = tuple[int, list[str] | str]
"""The number of a row's first line, and its cells or a message that says what is wrong."""


class Dialect(NamedTuple):
    delimiter: str
    width: int = 0  # the usual number of cells, once known
    quote: str | None = '"'
    escapes: bool = False  # whether its writer is seen to quote cells, and double their quotes


def cut_records(
    lines: Iterable[str], dialect: Dialect, number: int = 1
) -> Iterator[NumberedRecord]:
    """The rows that are not blank, from the line with this number.

    After a row with a bad quote, reading goes on from its second line, so it costs only that row.
    """
    unread, (delimiter, width, quote, escapes) = iter(lines), dialect
    again: deque[str] = deque()  # lines that a bad row had taken
    spaces = not delimiter.isspace()
    style = csv.reader(
        (), delimiter=delimiter, quotechar=quote or '"', strict=True, skipinitialspace=spaces
    ).dialect

    def lines_for_csv(taken: list[str]) -> Iterator[str]:
        # Without this bound, a file full of bad quotes would be read to its end from every line.
        limit, line = REREAD_LINES if again else inf, taken[0]
        while True:
            if quote == "'":
                line = line.replace("\\'", "''")  # as Weka and MySQL write it
            body = line.rstrip("\r\n")
            yield line if line[-1] == "\r" else body.replace("\r", HIDDEN_CR) + line[len(body) :]
            if len(taken) > limit or not (line := again.popleft() if again else next(unread, "")):
                return
            taken.append(line)

    while line := again.popleft() if again else next(unread, ""):
        cells: list[str] | str
        taken = [line]
        if not (quote and quote in line):
            cells = line.rstrip("\r\n").split(delimiter)
        else:
            try:
                cells = next(csv.reader(lines_for_csv(taken), style))
            except csv.Error:
                cells = []
            # Many TSV writers never quote. So where a line is a whole row as it stands, a quote
            # is only text if it is malformed, or if it would swallow other whole rows.
            whole = delimiter == "\t" and line.count("\t") + 1 == width
            swallows = whole and len(taken) > 1 and width > 1 and not escapes
            swallows = swallows and all(x.count("\t") + 1 == width for x in taken if x.strip())
            if swallows or not cells:
                cells = line.rstrip("\r\n").split("\t") if whole else BAD_QUOTE.format(quote)
                again.extendleft(reversed(taken[1:]))
                taken = [line]
            elif "\r" in line or len(taken) > 1:
                cells = [cell.replace(HIDDEN_CR, "\r") for cell in cells]
        if any(map(str.strip, cells)):
            yield number, cells
        number += len(taken)

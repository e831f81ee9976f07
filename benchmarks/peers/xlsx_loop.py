"""The least that writing a workbook takes: `CSV XLSX`. Only the writing is timed."""

import csv
import sys
from pathlib import Path

from xlsxwriter import Workbook

from benchmarks.scoring import tell, time_call


def write(rows: list[list[str]], target: str) -> None:
    with Workbook(target, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                if cell:
                    sheet.write_string(number, column, cell)


if __name__ == "__main__":
    with Path(sys.argv[1]).open(encoding="utf-8-sig", newline="") as file:
        table = list(csv.reader(file))
    tell(**time_call(lambda: write(table, sys.argv[2]), lambda: None)[1])

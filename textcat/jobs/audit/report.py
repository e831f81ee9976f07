"""An audit as JSON, or as a table that `train` takes back as corrections."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, get_args

import orjson

from textcat.atomic import check_replaceable, replacing
from textcat.corpus.review_table import labels_to_cell, text_hash
from textcat.errors import OutputError
from textcat.jobs.audit.findings import Audit, Finding, Kind
from textcat.jobs.label.outputs.csv import csv_lines
from textcat.jobs.label.outputs.sheet import is_review_table
from textcat.jobs.label.safety import check_target

COLUMNS = (
    "finding",
    "kind",
    "suspicion",
    "reason",
    "id",
    "part",
    "text",
    "current",
    "predicted",
    "labels",
    "confirmed",
    "hash",
)
# How each format begins, by which an earlier report is known.
OPENINGS = {".csv": "\ufeff".encode() + csv_lines([COLUMNS]), ".json": b'{"kind":"audit",'}


def as_json(audit: Audit, top: int | None = None) -> dict[str, Any]:
    counts = Counter(finding.kind for finding in audit.findings())
    return {
        "kind": "audit",
        "documents": len(audit.corpus),
        "counts": {kind: counts[kind] for kind in get_args(Kind)},
        "notes": audit.notes,
        "findings": [_finding_json(audit, finding) for finding in audit.findings(top)],
    }


def check_destination(path: Path, inputs: Sequence[Path]) -> None:
    """Only an earlier report that nobody has corrected may be replaced."""
    opening = OPENINGS.get(path.suffix.lower())
    if opening is None:
        raise OutputError(f"cannot tell what to write to {path}; end its name in .csv or .json")
    check_target(path, False, inputs)
    for folder in filter(Path.is_dir, inputs):
        if path.resolve().is_relative_to(folder.resolve()):
            raise OutputError(f"{path} would become part of {folder}; choose a place outside it")
    if path.suffix.lower() == ".csv" and path.is_file():
        is_review_table(path)  # refuses one that holds corrections
    check_replaceable(path, "an audit", opening)


def write_report(audit: Audit, path: Path) -> None:
    with replacing(path) as draft:
        if path.suffix.lower() == ".csv":
            draft.write_bytes(OPENINGS[".csv"] + csv_lines(_rows(audit)))
        else:
            draft.write_bytes(orjson.dumps(as_json(audit), option=orjson.OPT_APPEND_NEWLINE))


def _finding_json(audit: Audit, finding: Finding) -> dict[str, Any]:
    first, *others = map(audit.describe, finding.documents)
    facts = finding._asdict()
    del facts["documents"]
    return {**facts, **first, "others": others}


def _rows(audit: Audit) -> Iterator[list[Any]]:
    texts = audit.corpus.texts
    for number, finding in enumerate(audit.findings(), 1):
        for document in finding.documents:
            about = audit.describe(document)
            mended = labels_to_cell(finding.mended(about["labels"]))
            row = {
                **finding._asdict(),
                **about,
                "finding": number,
                "current": labels_to_cell(about["labels"]),
                "predicted": mended,
                "labels": mended,
                "hash": text_hash(texts[document]) if texts else None,
            }
            yield list(map(row.get, COLUMNS))

"""An audit as JSON, or as a table that `train` takes back as corrections."""

import codecs
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, get_args

import orjson

from textcat.atomic import real_path, replacing
from textcat.corpus.review_table import csv_lines, labels_check, labels_to_cell, text_hash
from textcat.errors import OutputError
from textcat.jobs.audit.findings import Audit, Finding, Kind
from textcat.jobs.destination import Destination

COLUMNS = (
    *("finding", "kind", "suspicion", "reason", "id", "part", "text", "current"),
    *("predicted", "labels", "confirmed", "hash", "check"),
)


def as_json(audit: Audit, top: int | None = None) -> dict[str, Any]:
    counts = Counter(finding.kind for finding in audit.findings())
    return {
        "kind": "audit",
        "documents": len(audit.corpus),
        "counts": {kind: counts[kind] for kind in get_args(Kind)},
        "notes": audit.notes,
        "findings": [_finding_json(audit, finding) for finding in audit.findings(top)],
    }


def check_destination(path: Path, inputs: Sequence[Path]) -> Destination:
    if path.suffix.lower() not in (".csv", ".json"):
        raise OutputError(f"cannot tell what to write to {path}; end its name in .csv or .json")
    for folder in filter(Path.is_dir, inputs):
        if real_path(path).is_relative_to(real_path(folder)):
            what = "is also an input, in" if path.exists() else "would become part of"
            raise OutputError(f"{path} {what} {folder}; choose a place outside it")
    return Destination(path, "audit", inputs)


def write_report(audit: Audit, destination: Destination) -> None:
    with replacing(destination.path, destination.rename) as draft:
        if destination.path.suffix.lower() == ".csv":
            draft.write_bytes(codecs.BOM_UTF8 + csv_lines([COLUMNS, *_rows(audit)]))
        else:
            draft.write_bytes(orjson.dumps(as_json(audit), option=orjson.OPT_APPEND_NEWLINE))
        destination.seal(draft)
    destination.check_replaced()


def _finding_json(audit: Audit, finding: Finding) -> dict[str, Any]:
    first, *others = map(audit.describe, finding.documents)
    facts = finding._asdict()
    del facts["documents"]
    return {**facts, **first, "others": others}


def _rows(audit: Audit) -> Iterator[list[Any]]:
    texts, shown = audit.corpus.texts, audit.corpus.topics.shown
    for number, finding in enumerate(audit.findings(), 1):
        for document in finding.documents:
            about = audit.describe(document)
            mended = labels_to_cell(map(shown, finding.mended(about["labels"])))
            row = {
                **finding._asdict(),
                **about,
                "finding": number,
                "current": labels_to_cell(map(shown, about["labels"])),
                "predicted": mended,
                "labels": mended,
                "hash": text_hash(texts[document]) if texts else None,
                "check": labels_check(mended)
                + " by name" * any(audit.corpus.topics.names.values()),
            }
            yield list(map(row.get, COLUMNS))

"""Dense and sparse ARFF, with the labels named by Mulan's XML file or by MEKA's `-C n`."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from textcat.corpus.compressed import TextFile
from textcat.corpus.options import ReadOptions
from textcat.corpus.splits import SIDES
from textcat.corpus.tables.cells import as_flag
from textcat.corpus.tables.source import Cells, Place, Source
from textcat.errors import CorpusError

START = re.compile(r"(?:\s|%.*\n)*@relation\s", re.IGNORECASE)
MEKA_COUNT = re.compile(r"(?:^|[\s:])-C\s*(-?\d+)")
NUMERIC = ("NUMERIC", "REAL", "INTEGER")

Attribute = tuple[str, str | list[str]]
"""A name, and a type or the nominal values."""


def recognises(head: str) -> bool:
    return bool(START.match(head))


def open_text(file: TextFile, options: ReadOptions) -> Source:
    relation, attributes, data_line = _read_header(file)
    names = tuple(name for name, _ in attributes)
    labels = _label_names(file.path, relation, names, options)
    label_set = set(labels)
    inputs = [(name, kind) for name, kind in attributes if name not in label_set]
    features = tuple(name for name, kind in inputs if kind in NUMERIC or _is_numeric(kind))
    is_text = not features and any(kind == "STRING" for _, kind in inputs)
    other = [name for name, kind in inputs if isinstance(kind, list) and not _is_numeric(kind)]
    if other and not is_text:
        raise CorpusError(
            f"{file.path}: the attribute '{other[0]}' is neither a number nor a label; "
            "convert it to 0/1 attributes, or name it with --label-column"
        )

    def records() -> Iterator[tuple[Place, str]]:
        for number, line in file.filled_lines():
            if number > data_line and not line.lstrip().startswith("%"):
                yield number, line

    parse = RowParser(tuple(attributes), frozenset(features), labels)
    return Source("ARFF", records, parse, names, feature_columns=features, label_columns=labels)


def _is_numeric(kind: str | list[str]) -> bool:
    return isinstance(kind, list) and all(_number(value) is not None for value in kind)


def _number(value: str) -> float | None:
    try:
        return float(value)
    except ValueError:
        flag = as_flag(value)
        return None if flag is None else float(flag)


def _read_header(file: TextFile) -> tuple[str, list[Attribute], int]:
    import arff

    for count, line in enumerate(file.lines(), 1):
        if line.strip().lower() == "@data":
            lines = (line.strip().replace("\t", " ") for line in islice(file.lines(), count))
            try:
                header = arff.ArffDecoder().decode(lines)
            except (arff.ArffException, ValueError, IndexError) as error:
                reason = str(error) if type(error) is not arff.BadLayout else "a line is misplaced"
                raise CorpusError(f"{file.path}: bad ARFF header ({reason}); correct it") from error
            return header["relation"], header["attributes"], count
    raise CorpusError(f"{file.path} has no @data line, so it is cut short or not ARFF; check it")


def _label_names(
    path: Path, relation: str, names: tuple[str, ...], options: ReadOptions
) -> tuple[str, ...]:
    """In declared order. The XML comes first: Mulan's files may keep a stale `-C`."""
    source, wanted = "--label-column", list(options.label_columns)
    if not wanted and (xml := _xml_beside(path)):
        source, wanted = str(xml), _xml_labels(xml)
    if missing := set(wanted) - set(names):
        raise CorpusError(f"{path} has no attribute '{min(missing)}', which {source} names")
    if not wanted and (found := MEKA_COUNT.search(relation)):
        count = int(found[1][:12])
        if not 0 < abs(count) < len(names):
            raise CorpusError(
                f"{path}: -C {count} does not fit {len(names)} attributes; correct it"
            )
        return names[:count] if count > 0 else names[count:]
    return tuple(filter(set(wanted).__contains__, names))


def _xml_beside(path: Path) -> Path | None:
    """`yeast.xml` serves `yeast.arff` and `yeast-train.arff`."""
    stem = re.sub(r"(\.arff)?(\.gz)?$", "", path.name.lower(), count=1)
    bare = re.sub(rf"[-_.]({'|'.join(SIDES)})\d*$", "", stem)
    files = {file.name.lower(): file for file in path.parent.glob("*.[xX][mM][lL]")}
    return files.get(f"{stem}.xml") or files.get(f"{bare}.xml")


def _xml_labels(path: Path) -> list[str]:
    from xml.etree import ElementTree

    try:
        elements = ElementTree.parse(path).iter()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise CorpusError(f"{path} is not well-formed XML ({error}); correct it") from error
    return [e.get("name", "") for e in elements if e.tag.rpartition("}")[2] == "label"]


@dataclass(frozen=True)
class RowParser:
    """A sparse row has only the cells that it names, and all its labels."""

    attributes: tuple[Attribute, ...]
    features: frozenset[str]
    labels: tuple[str, ...]

    @cached_property
    def _unsaid(self) -> Cells:
        """What a sparse row leaves out is zero, or a nominal attribute's first value."""
        firsts = {
            name: kind[0] for name, kind in self.attributes if isinstance(kind, list) and kind
        }
        features = {n: _number(firsts[n]) for n in firsts if n in self.features}
        return {n: v for n, v in features.items() if v} | {n: firsts.get(n, 0) for n in self.labels}

    def __call__(self, line: str) -> Cells:
        import arff

        try:
            # liac-arff's public reader stops at the first bad row.
            values = arff._parse_values(line.strip())
        except (arff.ArffException, ValueError) as error:
            raise ValueError("it is not a row of ARFF values; correct it") from error
        count = len(self.attributes)
        sparse = isinstance(values, dict)
        if max(values, default=0) >= count if sparse else len(values) != count:
            raise ValueError(f"its values do not fit the {count} attributes; correct it")
        cells = dict(self._unsaid) if sparse else {}
        for at, value in values.items() if sparse else enumerate(values):
            name = self.attributes[at][0]
            cells[name] = _feature(name, value) if name in self.features else value
        return cells


def _feature(name: str, value: str | None) -> float:
    number = None if value is None else _number(value)
    if number is None or not math.fabs(number) < 3e38:
        raise ValueError(f"'{name}' is {value or '?'}, not a number; fill it in")
    return number


def feature_matrix(rows: Sequence[Cells], features: Sequence[str]) -> Any:
    import numpy as np
    from scipy import sparse

    position = {name: at for at, name in enumerate(features)}
    starts, columns, values = [0], [], []
    for cells in rows:
        for name, value in cells.items():
            if value and name in position:
                columns.append(position[name])
                values.append(value)
        starts.append(len(columns))
    arrays = np.array(values, np.float32), np.array(columns, np.int32), np.array(starts, np.int32)
    matrix = sparse.csr_array(arrays, (len(rows), len(features)))
    matrix.sort_indices()
    return matrix

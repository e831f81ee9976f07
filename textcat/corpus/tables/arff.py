"""Dense and sparse ARFF, with the labels named by Mulan's XML file or by MEKA's `-C n`."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from textcat.corpus.files import TextFile
from textcat.corpus.names import SIDES
from textcat.corpus.options import ReadOptions
from textcat.corpus.tables.records import Cells, Place, RawTable, as_flag, decoded
from textcat.corpus.wording import quoted
from textcat.errors import CorpusError

START = re.compile(r"(?:\s|%.*\n)*@relation\s", re.IGNORECASE)
MEKA_COUNT = re.compile(r"(?:^|[\s:])-C\s*(-?\d+)")
VALUE = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[^\s,'"{}]++""")
ATTRIBUTE = re.compile(
    rf"@attribute\s++({VALUE.pattern}|[^\s{{]++)\s*+(?:(numeric|real|integer|string)"
    rf"|\{{((?:\s*+(?:{VALUE.pattern})\s*+(?:,\s*+|(?=\}})))++)\}})",
    re.IGNORECASE,
)

Attributes = dict[str, str | list[str]]
"""Each attribute's type or its nominal values, by name."""

Values = list[str | None] | dict[int, str | None]
"""A dense row or a sparse one. None stands for `?`."""


def recognises(head: str) -> bool:
    return bool(START.match(head))


def open_text(file: TextFile, options: ReadOptions) -> RawTable:
    relation, attributes, data_line = _read_header(file)
    names = tuple(attributes)
    labels = _label_names(file.path, relation, names, options)
    label_set = set(labels)
    inputs = [(name, kind) for name, kind in attributes.items() if name not in label_set]
    features = tuple(name for name, kind in inputs if _is_numeric(kind))
    is_text = not features and any(kind == "string" for _, kind in inputs)
    other = [name for name, kind in inputs if isinstance(kind, list) and not _is_numeric(kind)]
    if other and not is_text:
        raise CorpusError(
            f"{file.path}: the attribute {quoted(other[0])} is neither a number nor a label; "
            "convert it to 0/1 attributes, or name it with --label-column"
        )

    records = partial(_records, file, data_line, len(names))
    numeric = frozenset(features)
    parse = partial(_cells, names, numeric, _sparse_defaults(attributes, numeric, labels))
    return RawTable(
        file.path, "ARFF", records, parse, names, feature_columns=features, label_columns=labels
    )


def _is_numeric(kind: str | list[str]) -> bool:
    if isinstance(kind, str):
        return kind != "string"
    return all(_number(value) is not None for value in kind)


def _number(value: str) -> float | None:
    """None unless the value is a yes, a no, or a number that float32 holds."""
    try:
        number = float(value)
    except ValueError:
        flag = as_flag(value)
        return None if flag is None else float(flag)
    return number if -3e38 < number < 3e38 else None


def _read_header(file: TextFile) -> tuple[str, Attributes, int]:
    """The relation, the attributes and the number of the @data line.

    liac-arff reads only the rows: it takes exponential time to refuse a bad list of values here.
    """
    relation = ""
    kinds: Attributes = {}
    for number, line in file.filled_lines():
        keyword = line.split(maxsplit=1)[0].lower()
        if kinds and line.strip().lower() == "@data":
            return relation, kinds, number
        if keyword == "@relation":
            relation = line.strip()[len(keyword) :].strip(" \t'\"")
        elif not keyword.startswith("%"):
            try:
                name, kind = _attribute(line.strip())
                if name in kinds:
                    raise ValueError(f"{quoted(name)} is declared twice; rename one")
            except ValueError as error:
                raise CorpusError(f"{file.path}, line {number}: bad ARFF header: {error}") from None
            kinds[name] = kind
    raise CorpusError(f"{file.path} has no @data line, so it is cut short or not ARFF; check it")


def _attribute(line: str) -> tuple[str, str | list[str]]:
    found = ATTRIBUTE.fullmatch(line)
    if not found or not (name := found[1].strip("'\"")).strip():
        raise ValueError(
            "write @attribute, a name, then numeric, string or {a,b}; quote whatever holds a space"
        )
    values = [value.strip("'\"") for value in VALUE.findall(found[3] or "")]
    return decoded(name), values or found[2].lower()


def _records(file: TextFile, data_line: int, width: int) -> Iterator[tuple[Place, Values | str]]:
    """Each row's values as strings, or what is wrong with it."""
    import arff

    header = ["@relation r", *(f"@attribute {at} string" for at in range(width)), "@data"]
    waiting: list[str] = []
    # A liac-arff reader takes either dense or sparse rows, and stops for good at a bad one.
    readers: dict[int, Iterator[Values]] = {}
    for number, line in file.filled_lines():
        if number <= data_line or (line := line.lstrip()).startswith("%"):
            continue
        form = arff.LOD_GEN if line.startswith("{") else arff.DENSE_GEN
        if form not in readers:
            lines = chain(header, iter(waiting.pop, None))
            readers[form] = arff.load(lines, return_type=form)["data"]
        waiting.append(line)
        try:
            yield number, next(readers[form])
        except (arff.ArffException, ValueError, csv.Error):
            del readers[form]
            yield number, f"its values are malformed or do not fit {width} attributes; correct it"


def _label_names(
    path: Path, relation: str, names: tuple[str, ...], options: ReadOptions
) -> tuple[str, ...]:
    """In declared order. The XML comes first: Mulan's files may keep a stale `-C`."""
    source, wanted = "--label-column", list(options.label_columns)
    if not wanted and (xml := _xml_beside(path)):
        source, wanted = str(xml), _xml_labels(xml)
    if missing := set(wanted) - set(names):
        raise CorpusError(f"{path} has no attribute {quoted(min(missing))}, which {source} names")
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


def _sparse_defaults(kinds: Attributes, features: Collection[str], labels: Iterable[str]) -> Cells:
    """What a sparse row leaves out is zero, or a nominal attribute's first value."""
    firsts = {name: kind[0] for name, kind in kinds.items() if isinstance(kind, list)}
    nonzero = {n: value for n in firsts if n in features and (value := _number(firsts[n]))}
    return nonzero | {name: firsts.get(name, "0") for name in labels}


def _cells(
    names: tuple[str, ...], features: frozenset[str], defaults: Cells, values: Values | str
) -> Cells:
    if isinstance(values, str):
        raise ValueError(values)
    cells = dict(defaults) if isinstance(values, dict) else {}
    for at, value in values.items() if isinstance(values, dict) else enumerate(values):
        if (name := names[at]) not in features:
            cells[name] = value
        elif value and (number := _number(value)) is not None:
            cells[name] = number
        else:
            raise ValueError(f"{quoted(name)} is {quoted(value or '?')}, not a number; fill it in")
    return cells

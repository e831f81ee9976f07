"""Dense and sparse ARFF, with the labels named by Mulan's XML file or by MEKA's `-C n`."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from textcat.corpus.files import TextFile
from textcat.corpus.names import SIDES
from textcat.corpus.options import ReadOptions
from textcat.corpus.tables.records import Cells, Place, RawTable, as_flag, decoded
from textcat.corpus.wording import quoted
from textcat.errors import CorpusError

START = re.compile(r"(?:\s|%.*\n)*@relation\s", re.IGNORECASE)
MEKA_COUNT = re.compile(r"(?:^|[\s:])-C\s*(-?\d+)")
QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
VALUE = re.compile(rf"""{QUOTED}|[^\s,'"{{}}]++""")
WEIGHT = r"\{\s*+[\d.eE+-]++\s*+\}"
ATTRIBUTE = re.compile(
    rf"@attribute\s++({QUOTED}|[^\s{{]++)\s*+"
    rf"(?:(numeric|real|integer|string|date)(?:(?<=date)\s++(?:{QUOTED}|[^\s%{{]++))?"
    rf"|\{{((?: *+(?:{VALUE.pattern}) *+(?:[,\t]\s*+|(?=\}})))++)\}})"
    rf"\s*+(?:{WEIGHT}\s*+)?(?:%.*)?",
    re.IGNORECASE,
)
# As in Weka, commas and white space alike part a row's values, and % starts a comment.
TOKEN = re.compile(rf"""{QUOTED}|%.*|[^\s,'"{{}}%]++|[^\s,]""")
ESCAPE = re.compile(r"\\([0-7]{1,3}|u[0-9a-fA-F]{4}|.)")
ESCAPED = dict(zip("tnrbf", "\t\n\r\b\f", strict=True))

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

    records = partial(_records, file, data_line)
    numeric = frozenset(features)
    parse = partial(_cells, names, numeric, _sparse_defaults(attributes, numeric, labels))
    table = RawTable(file.path, "ARFF", records, parse, names, feature_columns=features)
    weighted = re.search(rf"{WEIGHT}[ \t]*+(?:%.*)?\r?$", file.head, re.MULTILINE)
    return replace(table, label_columns=labels, notes=("weights are not used",) * bool(weighted))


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
    """The relation, the attributes and the number of the @data line."""
    relation = ""
    kinds: Attributes = {}
    for number, line in file.filled_lines():
        keyword = line.split(maxsplit=1)[0].lower()
        if kinds and line.partition("%")[0].strip().lower() == "@data":
            return relation, kinds, number
        if keyword == "@relation":
            words = TOKEN.findall(line)[1:]
            relation = " ".join(_unquoted(word) for word in words if word[0] != "%")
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
    if not found or not (name := _unquoted(found[1])).strip():
        raise ValueError(
            "write @attribute, a name, then numeric, string or {a,b}; quote whatever holds a space"
        )
    values = list(map(_unquoted, VALUE.findall(found[3] or "")))
    return decoded(name), values or found[2].lower().replace("date", "string")


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return ESCAPE.sub(_unescaped, token[1:-1])


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    if code[0] in "01234567":
        return chr(int(code, 8))
    return chr(int(code[1:], 16)) if len(code) == 5 else ESCAPED.get(code, code)


def _records(file: TextFile, data_line: int) -> Iterator[tuple[Place, str]]:
    lines = file.filled_lines()
    return (item for item in lines if item[0] > data_line and item[1].lstrip()[0] != "%")


def _values(line: str, width: int) -> Values:
    """liac-arff was tried: it refuses comments after a row, tabs and weights."""
    if "'" in line or '"' in line or "%" in line:
        tokens = [token for token in TOKEN.findall(line) if token[0] != "%"]
    else:
        tokens = line.replace("{", " { ").replace("}", " } ").replace(",", " ").split()
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        del tokens[-3:]  # its weight
    sparse = tokens[:1] == ["{"] and tokens[-1] == "}"
    values: list[Any] = tokens[2:-1:2] if sparse else tokens
    if {"{", "}", "'", '"'}.isdisjoint(values):
        if "?" in line or "'" in line or '"' in line:
            values = [None if value == "?" else _unquoted(value) for value in values]
        if not sparse and len(values) == width:
            return values
        places = tokens[1:-1:2]
        if sparse and len(places) == len(values) and all(map(str.isdecimal, places)):
            row = dict(zip(map(int, places), values, strict=True))
            if max(row, default=0) < width:
                return row
    raise ValueError(f"its values are malformed or do not fit {width} attributes; correct it")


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


def _cells(names: tuple[str, ...], features: frozenset[str], defaults: Cells, line: str) -> Cells:
    values = _values(line, len(names))
    cells = dict(defaults) if isinstance(values, dict) else {}
    for at, value in values.items() if isinstance(values, dict) else enumerate(values):
        if (name := names[at]) not in features:
            cells[name] = value
        elif value and (number := _number(value)) is not None:
            cells[name] = number
        else:
            raise ValueError(f"{quoted(name)} is {quoted(value or '?')}, not a number; fill it in")
    return cells

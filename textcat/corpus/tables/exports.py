"""The exports of labelling tools, as plain tables whose labels are a list in a cell.

A tool is known by the fields that it always writes, so its bookkeeping is never taken for labels.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from textcat.corpus.label_cells import CHOICE_KEYS, HASH_BETWEEN, listed, names_in
from textcat.corpus.options import ReadOptions
from textcat.corpus.tables.nested import field
from textcat.corpus.tables.profile import ColumnProfile
from textcat.corpus.tables.records import Cells, Place, RawTable, as_flag, as_text, keys_of
from textcat.corpus.wording import quoted
from textcat.errors import CorpusError

LABEL_STUDIO_OWN = {"annotation_id", "annotator", "lead_time"}
ANSWERS = {"accept", "reject", "ignore"}
VERTEX_SPLIT = "dataItemResourceLabels.aiplatform.googleapis.com/ml_use"


def as_plain_table(raw: RawTable, sample: list[Cells], options: ReadOptions) -> RawTable:
    """`sample` holds its first rows. A table that no known tool wrote is returned as it is."""
    columns = raw.columns or keys_of(sample)
    keys = set(columns)
    if raw.class_names:
        return _hugging_face(raw, raw.class_names)
    if keys & {"annotations", "completions"} and isinstance(sample[0].get("data"), dict):
        return _label_studio_tasks(raw)
    if keys >= LABEL_STUDIO_OWN:
        return _label_studio_rows(raw, sample)
    if "text" in keys and keys & {"label", "accept", "_input_hash"} and _has_answers(sample):
        return _prodigy(raw, columns)
    if keys >= {"id", "text", "label", "Comments"} and not options.label_separator:
        return _doccano(raw, sample)
    if keys & {"classificationAnnotation", "classificationAnnotations"}:
        return _rewritten(raw, "Vertex AI", _vertex, columns=("textContent", "labels", "split"))
    return raw


def _rewritten(
    raw: RawTable, tool: str, change: Callable[[Cells], Cells], **known: Any
) -> RawTable:
    """`change` gives the cells to add to a row, or to replace in it."""

    def parse(record: Any) -> Cells:
        cells = raw.parse(record)
        return cells | change(cells)

    return replace(raw, format=f"{raw.format} from {tool}", parse=parse, **known)


def _hugging_face(raw: RawTable, class_names: Mapping[str, list[str]]) -> RawTable:
    """A ClassLabel is the number of its name, or -1 where there is none."""

    def named(value: Any, names: list[str]) -> Any:
        numbers = value if isinstance(value, list) else [value]
        given = [number for number in numbers if number not in (None, -1)]
        if not all(type(number) is int and 0 <= number < len(names) for number in given):
            raise ValueError(f"its class is not among the file's {len(names)} names; correct it")
        return [names[number] for number in given] if given or not numbers else None

    # Columns whose classes are called "no" and "yes" stay columns of 0/1, if there are several.
    flags = [c for c, names in class_names.items() if [*map(as_flag, names)] == [False, True]]
    flags = flags if len(flags) > 1 else []
    classes = {column: names for column, names in class_names.items() if column not in flags}

    def change(cells: Cells) -> Cells:
        blanks = {column: None for column in flags if cells.get(column) == -1}
        return blanks | {name: named(cells.get(name), classes[name]) for name in classes}

    return _rewritten(raw, "Hugging Face", change)


def _label_studio_tasks(raw: RawTable) -> RawTable:
    """The full JSON. Each Choices or Taxonomy control becomes a column, under its name."""
    controls: dict[str, list[str]] = {}
    for place, task in raw.parsed():
        try:
            for answer in _answers(task):
                controls |= answer
        except ValueError as error:
            raise CorpusError(f"{raw.where(place)}: {error}") from None
    if not controls:
        raise CorpusError(
            f"{raw.path} is from Label Studio, but no annotation has a choice; textcat learns "
            "from Choices and Taxonomy, not from spans or predictions"
        )
    # A control may be called "id" or "data".
    columns = {name: f"{name} (choices)" if name in ("id", "data") else name for name in controls}

    def change(task: Cells) -> Cells:
        answers, cells = _answers(task)[::-1], {}
        for control, column in columns.items():
            votes = Counter(tuple(sorted(answer.get(control, ()))) for answer in answers)
            cells[column] = list(votes.most_common(1)[0][0]) if votes else None
        return cells

    labels = tuple(columns.values())
    shown = ("id", "data", *labels)
    return _rewritten(raw, "Label Studio", change, columns=shown, label_choices=labels)


def _answers(task: Cells) -> list[dict[str, list[str]]]:
    """What each annotation chose under each control. Those marked as ground truth stand alone."""
    annotations = _objects(task.get("annotations") or task.get("completions"))
    done = [a for a in annotations if not (a.get("was_cancelled") or a.get("skipped"))]
    answers = []
    for annotation in [a for a in done if a.get("ground_truth")] or done:
        answer: dict[str, list[str]] = defaultdict(list)
        for result in _objects(annotation.get("result")):
            value = result.get("value")
            # With a start, the choice is about a span of the text.
            if isinstance(value, dict) and value.keys() & CHOICE_KEYS and "start" not in value:
                answer[str(result.get("from_name", "labels"))] += names_in(value)
        answers.append(dict(answer))
    return answers


def _objects(value: Any) -> list[Cells]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _label_studio_rows(raw: RawTable, sample: list[Cells]) -> RawTable:
    """JSON-MIN and CSV. One choice is written bare, and several as {"choices": [...]}."""
    columns = raw.all_columns()
    profiles = [ColumnProfile(name, [row.get(name) for row in sample]) for name in columns]
    starts = tuple(f"{{{quote}{key}{quote}" for key in CHOICE_KEYS for quote in "\"'")
    controls = [c.name for c in profiles if any(t.lstrip("[").startswith(starts) for t in c.texts)]
    # With only single choices, a control looks like any column of classes that was imported.
    own = LABEL_STUDIO_OWN | {"id", "agreement"}
    choices = controls or [c.name for c in profiles if c.is_category and c.name not in own]

    def change(cells: Cells) -> Cells:
        texts = {name: cells[name] for name in choices if isinstance(cells.get(name), str)}
        return {name: _list_in(text) for name, text in texts.items()}

    return _rewritten(raw, "Label Studio", change, columns=columns, label_choices=tuple(choices))


def _list_in(text: str) -> Any:
    """A cell that is broken JSON stays text, to be refused as labels are."""
    if (names := listed(text)) is not None:
        return list(names)
    return [text] if text.strip() and not text.startswith(("{", "[{")) else text


def _has_answers(sample: list[Cells]) -> bool:
    answers = [answer for row in sample if (answer := as_text(row.get("answer")).lower())]
    ours = sum(answer in ANSWERS for answer in answers)
    return ours * 2 > len(answers) or bool(answers and "_input_hash" in sample[0])


def _prodigy(raw: RawTable, columns: tuple[str, ...]) -> RawTable:
    """A text has a row for each question about it. They become one, and the later answer wins."""
    verdicts: dict[int, dict[str, bool]] = defaultdict(dict)  # by the text's hash
    chosen: set[int] = set()  # the texts for which all the options were on offer
    last: dict[int, int] = {}  # the number of each text's last row
    for number, (place, cells) in enumerate(raw.parsed(), 1):
        text, answer = hash(as_text(cells.get("text"))), as_text(cells.get("answer")).lower()
        if answer and answer not in ANSWERS:
            raise CorpusError(
                f"{raw.where(place)}: {quoted(answer)} is no answer; write accept, reject or ignore"
            )
        last[text] = number
        if cells.get("accept") not in (None, "") or cells.get("options"):
            if answer == "accept":
                chosen.add(text)
                verdicts[text] = dict.fromkeys(_accepted(cells, raw.where(place)), True)
        elif answer in ("accept", "reject") and (label := as_text(cells.get("label"))):
            verdicts[text][label] = answer == "accept"
    labels = {label for some in verdicts.values() for label in some}
    if not labels:
        raise CorpusError(
            f"{raw.path} is from Prodigy, but no answer has a 'label' or 'accept'; "
            "textcat learns from the textcat recipes, not from spans"
        )

    def change(cells: Cells) -> Cells:
        text = hash(as_text(cells.get("text")))
        accepted = [label for label, verdict in verdicts[text].items() if verdict]
        # A rejection says "no topic" only once every label is rejected.
        known = accepted or text in chosen or len(verdicts[text]) == len(labels)
        return dict.fromkeys(("accept", "label"), accepted if known else None)

    def records() -> Iterator[tuple[Place, Any]]:
        kept = set(last.values())
        return (record for number, record in enumerate(raw.records(), 1) if number in kept)

    column = "accept" if chosen else "label"
    columns = tuple(dict.fromkeys((*columns, column)))
    rows = max(last.values())
    joined = f"joined {rows:,} answers about {len(last):,} texts"
    notes = raw.notes + (joined,) * (rows > len(last))
    known = {"records": records, "batches": None, "notes": notes}
    return _rewritten(raw, "Prodigy", change, columns=columns, label_choices=(column,), **known)


def _accepted(cells: Cells, where: str) -> list[str]:
    """An option whose id is only a number goes by the text that was shown for it."""
    options = _objects(cells.get("options"))
    shown = {str(o["id"]): as_text(o.get("text")) for o in options if type(o.get("id")) is int}
    ids = cells.get("accept") or []
    try:
        names = names_in(ids) if isinstance(ids, list) else listed(text := as_text(ids))
    except ValueError as error:
        raise CorpusError(f"{where}: {error}") from None
    return [shown.get(name) or name for name in ((text,) if names is None else names)]


def _doccano(raw: RawTable, sample: list[Cells]) -> RawTable:
    """Other tables have these columns too, so only a "#" shows that no other mark parts labels."""
    joined = any(HASH_BETWEEN.search(as_text(row.get("label"))) for row in sample)

    def change(cells: Cells) -> Cells:
        label = cells.get("label")
        if type(label) is str and (joined or HASH_BETWEEN.search(label)) and listed(label) is None:
            label = HASH_BETWEEN.split(label) if label.strip() else []
        # It exports the documents that nobody has opened too, with an empty list.
        return {"label": None if label == [] else label}

    return _rewritten(raw, "doccano", change, label_choices=("label",))


def _vertex(cells: Cells) -> Cells:
    labels = cells.get("classificationAnnotations") or cells.get("classificationAnnotation")
    return {"labels": labels or None, "split": field(cells, VERTEX_SPLIT)}

"""Infer a table's layout: which columns hold the text, the ids, the labels and the split.

This is all the guessing about columns. `ReadOptions` come first, then names, then content;
where that leaves several candidates, the error asks for an option. The thresholds are rules of
thumb, not fitted to data; tests/corpus/test_columns.py holds the tables that they must get right.
"""

from contextlib import suppress
from dataclasses import replace
from itertools import filterfalse, islice
from pathlib import Path
from random import Random

from textcat.corpus.names import LABEL_ROLES, SIDES, Role, is_id_name, role_of, words_of
from textcat.corpus.options import DEFAULTS, ReadOptions
from textcat.corpus.tables.formats import open_raw_table
from textcat.corpus.tables.profile import LOOKED_AT, ColumnProfile, NoSuchColumnError, TableProfile
from textcat.corpus.tables.records import Cells, RawTable, as_flag, as_text, keys_of
from textcat.corpus.tables.table import LabelColumns, Table, TableLayout
from textcat.corpus.wording import quoted
from textcat.errors import CorpusError

BODY_ROLES = (Role.BODY, Role.DESCRIPTION, Role.REMARK)
NEVER_TEXT = (*LABEL_ROLES, Role.GROUP, Role.ID, Role.SPLIT, Role.METADATA)

# These columns may hold only 0 and 1, for two annotators or two folds, and yet are no labels.
NUMBERED = {"annotator", "rater", "coder", "labeler", "labeller", "fold", "kfold"}
PANDAS_INDEX = ("column 1", "Unnamed: 0")
# These only bound time and memory.
SAMPLE_ROWS = 500
SPREAD_SAMPLE_ROWS = 2000
BATCH_CHARACTERS = 8_000_000
CELL_CHARACTERS = 30  # what a cell costs beside its text

Columns = list[ColumnProfile]


def open_table(path: Path, options: ReadOptions = DEFAULTS) -> Table:
    """A table of documents to label. CorpusError if the file as a whole cannot be read."""
    return infer_table(open_raw_table(path, options), options)


def infer_table(raw: RawTable, options: ReadOptions, labelled: bool = False) -> Table:
    """`labelled`: the table is a corpus, so its labels and its split are found too."""
    # A numeric table declares its columns, and is sampled only for the size of its rows.
    sample = list(islice(raw.well_formed(), 10)) if raw.feature_columns else _first_rows(raw)
    columns = raw.columns or keys_of(sample)
    if not {*options.text_columns, *options.label_columns} <= {*columns}:
        columns = raw.all_columns()
    profile = TableProfile(raw, () if raw.feature_columns else columns, sample)
    layout = TableLayout(raw.parse, raw.unit, feature_columns=raw.feature_columns)
    if not raw.feature_columns:
        texts = _text_columns(profile, options)
        id_column = _id_column(profile, options, texts)
        keys_seen = None if raw.columns or options.text_columns else frozenset(columns)
        layout = replace(layout, text_columns=texts, id_column=id_column, keys_seen=keys_seen)
    if labelled:
        labels = _label_columns(raw, profile, layout, options)
        others = [name for name in columns if name not in labels.names]
        split = next((name for name in others if role_of(name) is Role.SPLIT), None)
        # Ids that repeat may not have been taken for the id column.
        ids = (name for name in others if is_id_name(name) or name in PANDAS_INDEX)
        join = (layout.id_column or next(ids, None)) if len(labels.names) == 1 else None
        layout = replace(layout, labels=labels, split_column=split, join_column=join)
    size = sum(len(layout.text(row)) + CELL_CHARACTERS * len(row) for row in sample)
    return Table(raw, layout, columns, max(1, BATCH_CHARACTERS * len(sample) // (size or 1)))


def _first_rows(raw: RawTable) -> list[Cells]:
    rows, size = [], 0
    for cells in islice(filterfalse(raw.is_total, raw.well_formed()), SAMPLE_ROWS):
        rows.append(cells)
        size += sum(len(value) for value in cells.values() if type(value) is str)
        if size > BATCH_CHARACTERS:
            break
    if not rows:
        list(raw.parsed())  # if rows are there but malformed, this says why
        raise CorpusError(f"{raw.path} has no rows; name a table with a row for each document")
    if len(rows) == 1 and all(isinstance(value, list | dict) for value in rows[0].values()):
        raise CorpusError(
            f"{raw.path} has no object with a text for each row; "
            "export it as JSON Lines (in pandas, orient='records')"
        )
    return rows


def _text_columns(profile: TableProfile, options: ReadOptions) -> tuple[str, ...]:
    """In the order in which they are joined: titles first."""
    taken = profile.named(options.label_columns, "--label-column")
    if options.text_columns:
        chosen = profile.named(options.text_columns, "--text-column")
        if both := set(chosen) & set(taken):
            raise CorpusError(f"{profile.path}: {quoted(min(both))} cannot be both text and labels")
        return chosen
    if options.id_column:
        taken += profile.named([options.id_column], "--id-column")
    free = profile.besides(taken)
    usable = [column for column in free if _may_be_text(column)]
    titles = _titles(usable, free, labels_named=bool(options.label_columns))
    bodies = _bodies(profile, [column for column in usable if column not in titles], titles)
    if not titles and not bodies:
        raise NoSuchColumnError(
            f"{profile.path} has no column that looks like text; {profile.choose('--text-column')}"
        )
    return tuple(column.name for column in titles + bodies)


def _may_be_text(column: ColumnProfile) -> bool:
    if column.role is Role.BODY:
        return not (column.is_flag and len(column.values) > 3)
    # A title or description may be blank in the first rows only.
    blank_so_far = not column.values and column.role in (Role.TITLE, Role.DESCRIPTION)
    if column.hint in (Role.METADATA, Role.GROUP) and column.is_prose and not column.repeats:
        return column.words >= 8 or column.hint is Role.GROUP  # "email", "product name"
    return blank_so_far or (column.is_words and column.hint not in NEVER_TEXT)


def _titles(usable: Columns, free: Columns, labels_named: bool) -> Columns:
    has_labels = labels_named or any(column.hint in LABEL_ROLES for column in free)
    has_labels |= sum(column.is_flag for column in free) > 1

    def is_title(column: ColumnProfile) -> bool:
        if column.hint is Role.SUBJECT:
            # One repeated word is a class of some kind, even beside labels.
            return not column.repeats or (has_labels and column.words > 1.5)
        return column.role is Role.TITLE or (column.hint is Role.TITLE and not column.repeats)

    return list(filter(is_title, usable))


def _bodies(profile: TableProfile, columns: Columns, titles: Columns) -> Columns:
    """The main text: columns named as a body, else the best named, else the only one of prose."""
    if bodies := [column for column in columns if column.role is Role.BODY and column.values]:
        return bodies
    prose = [column for column in columns if column.is_prose]
    prose = [column for column in prose if not column.repeats] or prose
    for role in BODY_ROLES:
        hinted = [column for column in columns if column.hint is role and column.values]
        named = [column for column in hinted if column.role is role] or [
            column for column in hinted if column in prose or not (prose or column.repeats)
        ]
        if named:
            # A far longer column may be the real text, and this a note about it.
            rivals = [c for c in prose if c.size > 2 * max(n.size for n in named)]
            if role is not Role.REMARK:
                rivals = [column for column in rivals if column.hint is not Role.REMARK]
            if not (titles and role is Role.REMARK):
                return _only_one(profile, named + [c for c in rivals if c not in named])
    if titles:
        longest = max(title.size for title in titles)
        blank = [c for c in columns if c.role in BODY_ROLES and not c.values]
        return _only_one(profile, [column for column in prose if column.size > longest]) or blank
    columns = [column for column in columns if not column.is_code]
    varied = [column for column in columns if not column.repeats and column.values]
    several_words = [column for column in varied if column.words > 1]
    return _only_one(profile, prose or several_words or varied or columns)


def _only_one(profile: TableProfile, columns: Columns) -> Columns:
    if len(columns) > 1:
        raise CorpusError(
            f"{profile.path}: several columns could be the text; "
            f"{profile.choose('--text-column', columns)}, or repeat it to join them"
        )
    return columns


def _id_column(profile: TableProfile, options: ReadOptions, texts: tuple[str, ...]) -> str | None:
    if options.id_column:
        return profile.named([options.id_column], "--id-column")[0]
    free = profile.besides(texts + profile.named(options.label_columns, "--label-column"))
    if named := [column for column in free if words_of(column.name) == ["id"]]:
        return named[0].name
    unique = [c for c in free if c.is_unique and c.words == 1 and not (c.is_list or c.is_flag)]
    if not profile.has_header:
        # In a table of two columns, the other one is the labels unless it is clearly serial.
        serial = [c for c in unique if not c.is_metadata and not c.repeats]
        serial = [c for c in serial if any(map(str.isdigit, "".join(c.texts)))]
        return serial[0].name if serial and (len(free) > 1 or len(serial[0].values) > 9) else None
    ids = [c for c in unique if c.role is Role.ID] or [c for c in unique if is_id_name(c.name)]
    return ids[0].name if ids else None


def _label_columns(
    raw: RawTable, profile: TableProfile, layout: TableLayout, options: ReadOptions
) -> LabelColumns:
    if raw.label_columns:
        return LabelColumns(raw.label_columns, are_flags=True)
    if raw.feature_columns:
        raise CorpusError(
            f"{raw.path} does not say which attributes are labels; put Mulan's XML file "
            "beside it, add MEKA's -C n to its @relation, or give --label-column"
        )
    taken = (*layout.text_columns, layout.id_column)
    if not options.label_columns and (plain := _called_labels(profile.besides(taken))):
        return _as_cells(plain)
    # Tables are often sorted by label, or labelled only in part, so the first rows mislead.
    profile = spread_profile(raw, layout.text_columns)
    if options.label_columns:
        names = profile.named(options.label_columns, "--label-column")
        return named_label_columns([column for column in profile.columns if column.name in names])
    return _guess_labels(profile, profile.besides(taken))


def named_label_columns(columns: Columns) -> LabelColumns:
    """Columns that are known to hold the labels: all of 0/1, or else all of cells."""
    if len(columns) > 1 and all(column.is_flag or not column.values for column in columns):
        return LabelColumns(tuple(column.name for column in columns), are_flags=True)
    return _as_cells(columns)


def _called_labels(columns: Columns) -> Columns:
    """A lone "labels" or "label" needs no closer look."""
    found = [c for c in columns if words_of(c.name) in (["label"], ["labels"])]
    return found if len(found) == 1 and found[0].values else []


def _guess_labels(profile: TableProfile, columns: Columns) -> LabelColumns:
    """In order: "label" or "labels", "label_a" and "label_b", other known names, then content."""
    if plain := _called_labels(columns):
        return _as_cells(plain)
    columns = [column for column in columns if not _is_bookkeeping(column)]
    flags = _flags(columns)
    if len(flags) > 1 and any(column.name.lower() == "target" for column in flags):
        raise _several(profile, flags)
    # Beside "label_a" and "label_b", "is_verified" is no label.
    prefixed = [column for column in flags if column.hint in LABEL_ROLES and column.role is None]
    if len(prefixed) > 1 and len({words_of(column.name)[0] for column in prefixed}) == 1:
        return LabelColumns(tuple(column.name for column in prefixed), are_flags=True)
    flags = flags if len(flags) > 1 else []
    others = [column for column in columns if not (flags and column.is_flag)]
    named = [c for c in others if c.role in LABEL_ROLES and c.values] or [
        c for c in others if c.hint in LABEL_ROLES and _may_be_labels(c)
    ]
    if named:
        # Numbered columns, such as "tag 1" and "tag 2", are one list.
        one_list = len({tuple(words_of(column.name)) for column in named}) == 1
        if one_list and len(flags) < 3:
            return _as_cells(named)
        raise _several(profile, named + (flags if len(flags) > 2 else []))
    if blank := [c for c in others if c.role in LABEL_ROLES and not flags]:
        return _as_cells(blank)
    likely = [c for c in others if _may_be_labels(c) and c.hint not in (Role.METADATA, Role.SPLIT)]
    if len(flags) > 2 or (flags and not likely):
        return LabelColumns(tuple(column.name for column in flags), are_flags=True)
    if not likely and len(rest := [c for c in others if c.values]) == 1:
        # Too few rows for labels to repeat.
        small = len(rest[0].values) < 30 and not (rest[0].is_metadata or rest[0].is_prose)
        likely = rest if small and rest[0].hint not in (Role.METADATA, Role.ID) else []
    if len(likely + flags) > 1:
        raise _several(profile, likely + flags)
    if not likely:
        raise NoSuchColumnError(
            f"{profile.path} has no column that looks like labels; "
            f"{profile.choose('--label-column')}"
        )
    return _as_cells(likely)


def _flags(columns: Columns) -> Columns:
    """The 0/1 columns. Label columns are written alike, so a few of true/false are left out."""
    flags = [column for column in columns if column.is_flag]
    worded = {c for c in flags if any(t.isalpha() and as_flag(t) is False for t in c.texts)}
    return [c for c in flags if c not in worded] if len(flags) >= 4 * len(worded) else flags


def _is_bookkeeping(column: ColumnProfile) -> bool:
    """Such as "annotator", "worker_id" and "is_test"; but "date" and "card_id" may be topics."""
    if column.role is Role.METADATA and column.is_number and None in map(as_flag, column.texts):
        return True  # a count, even if it is mostly 0 or 1
    words = words_of(column.name)
    if words[-1:] == ["id"]:
        return words[0] in NUMBERED | {"worker", "reviewer"}
    marks_a_side = len(words) == 2 and words[0] == "is" and words[1] in SIDES
    return marks_a_side or (len(words) == 1 and words[0] in NUMBERED)


def _may_be_labels(column: ColumnProfile) -> bool:
    if column.is_list:
        return True
    # "user_id" is no label, unlike "category_id".
    is_id = column.hint is Role.ID and role_of(words_of(column.name)[0]) not in LABEL_ROLES
    return len(set(column.parts)) > 1 and column.repeats and not (column.is_metadata or is_id)


def _as_cells(columns: Columns) -> LabelColumns:
    plural = any(c.hint is Role.LABELS or c.name.endswith(("s", "S")) for c in columns)
    return LabelColumns(tuple(column.name for column in columns), plural=plural)


def _several(profile: TableProfile, columns: Columns) -> CorpusError:
    return CorpusError(
        f"{profile.path}: several columns could be the labels; "
        f"{profile.choose('--label-column', columns)}, or repeat it to use several"
    )


def spread_profile(raw: RawTable, texts: tuple[str, ...] = ()) -> TableProfile:
    """From rows all over the table, by reservoir sampling. The `texts` columns are cut short."""
    sample: dict[int, Cells] = {}
    random = Random(0)
    for seen, (_, record) in enumerate(raw.records()):
        at = seen if seen < SPREAD_SAMPLE_ROWS else int(random.random() * (seen + 1))
        if at < SPREAD_SAMPLE_ROWS:
            with suppress(ValueError):  # the reader reports a malformed row
                cells = raw.parse(record)
                sample[at] = cells | {name: as_text(cells.get(name))[:LOOKED_AT] for name in texts}
    return TableProfile(raw, raw.all_columns(), list(filterfalse(raw.is_total, sample.values())))

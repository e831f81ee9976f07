"""Infer a table's layout: which columns hold the text, the ids, the labels and the split.

`ReadOptions` come first, then names, then content; where that leaves several candidates, the error
asks for an option. The thresholds are rules of thumb, not fitted to data;
tests/corpus/test_columns.py holds the tables that they must get right.
"""

from dataclasses import replace
from itertools import filterfalse, islice
from pathlib import Path

from textcat.corpus.names import LABEL_ROLES, Role, is_id_name, is_side, role_of
from textcat.corpus.options import DEFAULTS, ReadOptions
from textcat.corpus.tables.exports import as_plain_table
from textcat.corpus.tables.formats import open_raw_table
from textcat.corpus.tables.infer_labels import infer_labels
from textcat.corpus.tables.nested import field, paths_in, with_fields
from textcat.corpus.tables.profile import ColumnProfile, Columns, NoSuchColumnError, TableProfile
from textcat.corpus.tables.records import Cells, RawTable, keys_of
from textcat.corpus.tables.table import Table, TableLayout
from textcat.corpus.wording import quoted
from textcat.errors import CorpusError

BODY_ROLES = (Role.BODY, Role.DESCRIPTION, Role.REMARK)
NEVER_TEXT = (*LABEL_ROLES, Role.GROUP, Role.ID, Role.SPLIT, Role.METADATA)
TEXT_ROLES = (Role.BODY, Role.DESCRIPTION, Role.TITLE)
PANDAS_INDEX = ("column 1", "Unnamed: 0")
# These only bound time and memory.
SAMPLE_ROWS = 500
BATCH_CHARACTERS = 8_000_000
CELL_CHARACTERS = 30  # what a cell costs beside its text


def open_table(path: Path, options: ReadOptions = DEFAULTS) -> Table:
    """A table of documents to label. CorpusError if the file as a whole cannot be read."""
    return infer_table(open_raw_table(path, options), options)


def infer_table(raw: RawTable, options: ReadOptions, labelled: bool = False) -> Table:
    """`labelled`: the table is a corpus, so its labels and its split are found too."""
    # A numeric table declares its columns, and is sampled only for the size of its rows.
    sample = list(islice(raw.well_formed(), 10)) if raw.feature_columns else _first_rows(raw)
    if labelled and sample and (plain := as_plain_table(raw, sample, options)) is not raw:
        raw, sample = plain, _first_rows(plain)
    columns = raw.columns or keys_of(sample)
    if not {*options.text_columns, *options.label_columns} <= {*columns}:
        columns = raw.all_columns()
    layout = TableLayout(raw.parse, raw.unit, feature_columns=raw.feature_columns)
    paths = [] if raw.feature_columns else _paths(raw, columns, sample, options)
    profile = TableProfile(raw, () if raw.feature_columns else columns, sample, paths)
    if not raw.feature_columns:
        texts = _text_columns(profile, options, raw.label_choices)
        id_column = _id_column(profile, options, texts)
        keys_seen = None if raw.columns or options.text_columns else frozenset((*columns, *paths))
        layout = replace(layout, text_columns=texts, id_column=id_column, keys_seen=keys_seen)
    if labelled:
        split = _split_column(profile, options)
        labels = infer_labels(raw, profile, replace(layout, split_column=split), options)
        # Ids that repeat may not have been taken for the id column.
        others = (name for name in columns if name not in labels.names)
        ids = (name for name in others if is_id_name(name) or name in PANDAS_INDEX)
        join = (layout.id_column or next(ids, None)) if len(labels.names) == 1 else None
        split = None if split in labels.names else split
        layout = replace(layout, labels=labels, split_column=split, join_column=join)
    used = [path for path in paths if path in layout.used]
    raw = with_fields(raw, used)
    layout = replace(layout, parse_record=raw.parse)
    size = sum(len(layout.text(row)) + CELL_CHARACTERS * len(row) for row in sample)
    size += sum(len(str(field(row, path))) for row in sample for path in used)
    return Table(
        raw, layout, (*columns, *used), max(1, BATCH_CHARACTERS * len(sample) // (size or 1))
    )


def _paths(
    raw: RawTable, columns: tuple[str, ...], sample: list[Cells], options: ReadOptions
) -> list[str]:
    """The nested fields that the first rows have, and those that the options name."""
    paths = paths_in(sample, columns) if not raw.is_grid else []
    given = (*options.text_columns, *options.label_columns, options.id_column or "")
    named = (part for name in given for part in name.split(","))
    for name in (*named, *options.preferred_text_columns):
        new = "." in name and name not in columns and name not in paths
        if new and any(field(row, name) is not None for row in raw.well_formed()):
            paths.append(name)
    return [path for path in paths if path not in columns]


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
    only = rows[0] if len(rows) == 1 else {}
    by_column = bool(only) and all(isinstance(value, list | dict) for value in only.values())
    if by_column and not any(role_of(path.rpartition(".")[2]) for path in paths_in(rows, only)):
        raise CorpusError(
            f"{raw.path} has no object with a text for each row; "
            "export it as JSON Lines (in pandas, orient='records')"
        )
    return rows


def _text_columns(
    profile: TableProfile, options: ReadOptions, labels: tuple[str, ...]
) -> tuple[str, ...]:
    """In the order in which they are joined: titles first."""
    taken = profile.named(options.label_columns, "--label-column")
    if options.text_columns:
        chosen = profile.named(options.text_columns, "--text-column")
        if both := set(chosen) & set(taken):
            raise CorpusError(f"{profile.path}: {quoted(min(both))} cannot be both text and labels")
        return chosen
    if options.id_column:
        taken += profile.named([options.id_column], "--id-column")
    trained = [
        name for wanted in options.preferred_text_columns for name in profile.find(wanted)[:1]
    ]
    if profile.has_header and 0 < len(trained) == len(options.preferred_text_columns):
        return tuple(trained)
    free = profile.besides(taken + labels)
    # Nested fields count only where the text is not at the top.
    every = profile.besides(taken + labels, nested=True)
    if every != free and not any(c.is_words and (c.hint in TEXT_ROLES or c.is_prose) for c in free):
        free = every
    usable = _without_codes(profile, [column for column in free if _may_be_text(column)])
    titles = _titles(usable, free, labels_named=bool(options.label_columns or labels))
    bodies = _bodies(profile, [column for column in usable if column not in titles], titles)
    if any(column.hint is Role.REPLY for column in bodies):
        # A model that learns from the replies to tickets fails on the tickets that have none yet.
        _only_one(profile, [c for c in usable if c in titles + bodies or c.words >= 3])
    if not titles and not bodies:
        raise NoSuchColumnError(
            f"{profile.path} has no column that looks like text; {profile.choose('--text-column')}"
        )
    return tuple(column.name for column in titles + bodies)


def _may_be_text(column: ColumnProfile) -> bool:
    if column.role is Role.BODY:
        objects = any(isinstance(value, dict) for value in column.values)
        return not (objects or (column.is_flag and len(column.values) > 3))
    # A title or description may be blank in the first rows only.
    blank_so_far = not column.values and column.role in (Role.TITLE, Role.DESCRIPTION)
    if column.hint in (Role.METADATA, Role.GROUP) and column.is_prose and not column.repeats:
        return column.words >= 8 or column.hint is Role.GROUP  # "email", "product name"
    return blank_so_far or (column.is_words and column.hint not in NEVER_TEXT)


def _without_codes(profile: TableProfile, usable: Columns) -> Columns:
    """Beside prose, a "content" that holds "text/html" or "news" is not the text."""
    bodies = [column for column in usable if column.role is Role.BODY and usable[1:]]
    codes = [c for c in bodies if c.values and (not c.is_words or (c.words < 2 and c.repeats))]
    prose = codes and [c for c in usable if c.is_prose and c.hint not in (Role.REMARK, Role.REPLY)]
    if not prose:
        return usable
    if not any(column.hint in TEXT_ROLES for column in prose):
        _only_one(profile, codes + prose)
    return [column for column in usable if column not in codes]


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
                rivals = [
                    column for column in rivals if column.hint not in (Role.REMARK, Role.REPLY)
                ]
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
    return profile.only_one(columns, "text", "--text-column")


def _id_column(profile: TableProfile, options: ReadOptions, texts: tuple[str, ...]) -> str | None:
    if options.id_column:
        return profile.named([options.id_column], "--id-column")[0]
    free = profile.besides(texts + profile.named(options.label_columns, "--label-column"))
    if named := [column for column in free if column.name_words == ["id"]]:
        return named[0].name
    unique = [c for c in free if c.is_unique and c.words == 1 and not (c.is_list or c.is_flag)]
    if not profile.has_header:
        # In a table of two columns, the other one is the labels unless it is clearly serial.
        serial = [c for c in unique if not c.is_metadata and not c.repeats]
        serial = [c for c in serial if any(map(str.isdigit, "".join(c.texts)))]
        return serial[0].name if serial and (len(free) > 1 or len(serial[0].values) > 9) else None
    ids = [c for c in unique if c.role is Role.ID] or [c for c in unique if is_id_name(c.name)]
    return ids[0].name if ids else None


def _split_column(profile: TableProfile, options: ReadOptions) -> str | None:
    """By its name. With no header, it is a first column of nothing but sides, as in AutoML."""
    free = profile.besides(options.label_columns)
    if profile.has_header:
        return next((column.name for column in free if column.role is Role.SPLIT), None)
    first = profile.columns[0]
    return first.name if len(free) > 2 and first.texts and all(map(is_side, first.texts)) else None

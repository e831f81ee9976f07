"""Infer which of a table's columns hold the labels, or ask.

The thresholds are rules of thumb, not fitted to data; tests/corpus/test_columns.py holds the tables
that they must get right.
"""

from contextlib import suppress
from itertools import filterfalse, takewhile
from random import Random

from textcat.corpus.names import LABEL_ROLES, SIDES, Role
from textcat.corpus.options import ReadOptions
from textcat.corpus.tables.profile import (
    LOOKED_AT,
    ColumnProfile,
    Columns,
    NoSuchColumnError,
    TableProfile,
)
from textcat.corpus.tables.records import Cells, RawTable, as_flag, as_text
from textcat.corpus.tables.table import LabelColumns, TableLayout
from textcat.errors import CorpusError

# These columns may hold only 0 and 1, for two annotators or two folds, and yet are no labels.
NUMBERED = {"annotator", "rater", "coder", "labeler", "labeller", "fold", "kfold"}
MANY_FLAGS = 6  # so many columns of 0/1 are hardly the states of a ticket
SPREAD_SAMPLE_ROWS = 2000


def infer_labels(
    raw: RawTable, first_rows: TableProfile, layout: TableLayout, options: ReadOptions
) -> LabelColumns:
    """`layout` has the roles of the other columns."""
    if raw.label_columns:
        return LabelColumns(raw.label_columns, are_flags=True)
    if raw.feature_columns:
        raise CorpusError(
            f"{raw.path} does not say which attributes are labels; put Mulan's XML file "
            "beside it, add MEKA's -C n to its @relation, or give --label-column"
        )
    paths = [column.name for column in first_rows.columns if column.nested]
    nested = not set(paths).isdisjoint(layout.text_columns)  # then the labels may be, too
    free = first_rows.besides(layout.used, nested)
    if not options.label_columns:
        if choices := [column for column in free if column.name in raw.label_choices]:
            return _as_cells(_only_one(first_rows, choices))
        if (plain := _called_labels(free)) and not _unnamed_after(plain, free):
            return _as_cells(plain)
    # Tables are often sorted by label, or labelled only in part, so the first rows mislead.
    profile = spread_profile(raw, layout.text_columns, paths)
    free = profile.besides(layout.used, nested)
    if options.label_columns:
        names = profile.named(options.label_columns, "--label-column")
        chosen = [column for column in profile.columns if column.name in names]
    else:
        chosen = _called_labels(free) or _guess(profile, free)
    labels = named_label_columns(chosen)
    return labels if labels.are_flags else _as_cells(chosen + _overflow(chosen, free))


def named_label_columns(columns: Columns) -> LabelColumns:
    """Columns that are known to hold the labels: all of 0/1, or else all of cells."""
    if len(columns) > 1 and all(column.is_flag or not column.values for column in columns):
        return LabelColumns(tuple(column.name for column in columns), are_flags=True)
    return _as_cells(columns)


def _as_cells(columns: Columns) -> LabelColumns:
    plural = any(c.hint is Role.LABELS or c.name.endswith(("s", "S")) for c in columns)
    return LabelColumns(tuple(column.name for column in columns), plural=plural)


def _called_labels(columns: Columns) -> Columns:
    """A lone "labels" or "label" needs no closer look, and nor do Jira's repeated "Labels"."""
    found = [column for column in columns if column.name_words in (["label"], ["labels"])]
    if len(found) > 1 and (any(column.is_flag for column in found) or not _are_numbered(found)):
        return []
    return found if any(column.values for column in found) else []


def _are_numbered(columns: Columns) -> bool:
    """Such as "tag 1" and "tag 2", which are one list."""
    return len({tuple(column.name_words) for column in columns}) == 1


def _unnamed_after(labels: Columns, columns: Columns) -> Columns:
    after = columns[columns.index(labels[-1]) + 1 :] if labels[-1] in columns else []
    return list(takewhile(lambda column: column.name_words in (["column"], ["unnamed"]), after))


def _overflow(labels: Columns, columns: Columns) -> Columns:
    """A row may go on with a cell for each further label, under no header."""
    unnamed, known = _unnamed_after(labels, columns), {*labels[-1].parts}
    parts = [part for column in unnamed for part in column.parts]
    return unnamed if sum(part in known for part in parts) * 2 > len(parts) else []


def _guess(profile: TableProfile, columns: Columns) -> Columns:
    """In order: "label_a" and "label_b", known names, then content."""
    columns = [column for column in columns if not _is_bookkeeping(column)]
    flags = _flags(columns)
    if any(column.name.lower() == "target" for column in flags):
        _only_one(profile, flags)
    # Beside "label_a" and "label_b", "is_verified" is no label.
    prefixed = [column for column in flags if column.hint in LABEL_ROLES and column.role is None]
    if len(prefixed) > 1 and len({column.name_words[0] for column in prefixed}) == 1:
        return prefixed
    flags = flags if len(flags) > 1 else []
    others = [column for column in columns if not (flags and column.is_flag)]
    if lists := [column for column in others if _lists_flags(column, flags)]:
        return _only_one(profile, lists)
    named = [c for c in others if c.role in LABEL_ROLES and c.values] or [
        c for c in others if c.hint in LABEL_ROLES and c.may_be_labels
    ]
    if named:
        if len(flags) > 2 or not _are_numbered(named):
            _only_one(profile, named + (flags if len(flags) > 2 else []))
        return _whole_list(named, others)
    if blank := [c for c in others if c.role in LABEL_ROLES and not flags]:
        return blank
    likely = [column for column in others if column.is_category]
    likely = [c for c in likely if not c.is_metadata or len(c.parts) > len(c.texts)] or likely
    if not flags and _are_numbered(likely) and likely[0].hint is Role.GROUP:
        return _whole_list(likely, others)  # such as Jira's "Component/s"
    many = len(flags) >= MANY_FLAGS and not any(map(_says_no, flags))
    if flags and (not likely or (many and all(c.hint is not Role.GROUP for c in likely))):
        return flags
    if not likely and len(rest := [c for c in others if c.values]) == 1:
        # Too few rows for labels to repeat.
        small = len(rest[0].values) < 30 and not (rest[0].is_metadata or rest[0].is_prose)
        likely = rest if small and rest[0].hint not in (Role.METADATA, Role.ID) else []
    if not likely:
        raise NoSuchColumnError(
            f"{profile.path} has no column that looks like labels; "
            f"{profile.choose('--label-column')}"
        )
    return _only_one(profile, likely + flags)


def _whole_list(found: Columns, columns: Columns) -> Columns:
    """The last of a numbered list may be filled in too few rows to look like labels."""
    return [c for c in columns if _are_numbered([c, *found]) and (c in found or not c.is_number)]


def _flags(columns: Columns) -> Columns:
    """The 0/1 columns. Label columns are written alike, so a few of true/false are left out."""
    flags = [column for column in columns if column.is_flag]
    worded = set(filter(_says_no, flags))
    return [c for c in flags if c not in worded] if len(flags) >= 4 * len(worded) else flags


def _says_no(flag: ColumnProfile) -> bool:
    """In a word, such as "No" or "false"."""
    return any(text.isalpha() and as_flag(text) is False for text in flag.texts)


def _lists_flags(column: ColumnProfile, flags: Columns) -> bool:
    """Whether it holds the labels that the 0/1 columns are named after."""
    if not (names := {flag.name.lower() for flag in flags}):
        return False
    names |= {name.partition("_")[2] for name in names}  # as in "is_billing"
    parts = [word for part in column.parts for word in ([part] if part in names else part.split())]
    found = [part for part in parts if part in names]
    return len(set(found)) > 1 and len(found) > 0.8 * len(parts)


def _is_bookkeeping(column: ColumnProfile) -> bool:
    """Such as "annotator", "worker_id" and "is_test"; but "date" and "card_id" may be topics."""
    if column.role is Role.METADATA and column.is_number and None in map(as_flag, column.texts):
        return True  # a count, even if it is mostly 0 or 1
    words = column.name_words
    if words[-1:] == ["id"]:
        return words[0] in NUMBERED | {"worker", "reviewer"}
    marks_a_side = len(words) == 2 and words[0] == "is" and words[1] in SIDES
    return marks_a_side or (len(words) == 1 and words[0] in NUMBERED)


def _only_one(profile: TableProfile, columns: Columns) -> Columns:
    return profile.only_one(columns, "labels", "--label-column")


def spread_profile(
    raw: RawTable, texts: tuple[str, ...] = (), paths: list[str] | None = None
) -> TableProfile:
    """From rows all over the table, by reservoir sampling. The `texts` columns are cut short."""
    sample: dict[int, Cells] = {}
    random = Random(0)
    for seen, (_, record) in enumerate(raw.records()):
        at = seen if seen < SPREAD_SAMPLE_ROWS else int(random.random() * (seen + 1))
        if at < SPREAD_SAMPLE_ROWS:
            with suppress(ValueError):  # the reader reports a malformed row
                cells = raw.parse(record)
                sample[at] = cells | {name: as_text(cells.get(name))[:LOOKED_AT] for name in texts}
    rows = list(filterfalse(raw.is_total, sample.values()))
    return TableProfile(raw, raw.all_columns(), rows, paths or ())

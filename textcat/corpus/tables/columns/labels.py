"""Which columns hold the labels, and the labels of one row."""

from dataclasses import dataclass
from itertools import filterfalse
from random import Random

from textcat.corpus.labels.literals import names_in
from textcat.corpus.labels.spelling import Written
from textcat.corpus.options import ReadOptions
from textcat.corpus.splits import SIDES
from textcat.corpus.tables.cells import as_flag, as_text, decoded
from textcat.corpus.tables.columns.profile import LOOKED_AT, Column, NoSuchColumnError, Profile
from textcat.corpus.tables.columns.roles import LABEL_ROLES, Role, role_of, words_of
from textcat.corpus.tables.source import Cells
from textcat.corpus.tables.table import Table, well_formed
from textcat.corpus.wording import quoted
from textcat.errors import CorpusError

SPREAD_SAMPLE_ROWS = 2000
# Two annotators or two folds are often numbered 0 and 1.
NUMBERED = {"annotator", "rater", "coder", "labeler", "labeller", "fold", "kfold"}


@dataclass(frozen=True)
class LabelColumns:
    names: tuple[str, ...]
    are_flags: bool = False  # one 0/1 column for each label
    plural: bool = False

    def written(self, cells: Cells) -> Written | None:
        """None for a row that is not labelled yet. ValueError for cells that cannot be labels."""
        if self.are_flags:
            return self._flagged(cells)
        names: tuple[str, ...] = ()
        texts: tuple[str, ...] = ()
        blank = True
        for column in self.names:
            value = cells.get(column)
            if isinstance(value, list | dict):
                names += tuple(map(decoded, names_in(value)))
            elif text := as_text(value):
                texts += (decoded(value if isinstance(value, str) else text),)
            else:
                continue
            blank = False
        return None if blank else Written(names, texts)

    def _flagged(self, cells: Cells) -> Written | None:
        names, blank = [], True
        for column in self.names:
            value = cells.get(column)
            if value == "0":  # nearly every cell
                blank = False
            elif text := as_text(value):
                flag, blank = as_flag(text), False
                if flag is None:
                    raise ValueError(
                        f"{quoted(text, 40)} in the label column {quoted(column)} is not 0 or 1; "
                        "correct it, or name the label columns with --label-column"
                    )
                if flag:
                    names.append(decoded(column))
        return None if blank else Written(tuple(names))


def find_label_columns(table: Table, options: ReadOptions) -> LabelColumns:
    if table.source.label_columns:
        return LabelColumns(table.source.label_columns, are_flags=True)
    profile = Profile(table.path, table.columns, table.sample, table.source.has_header)
    taken = (*table.layout.text_columns, table.layout.id_column)
    if not options.label_columns and (plain := _called_labels(profile.besides(taken))):
        return _as_cells(plain)
    # Tables are often sorted by label, or labelled only in part, so the first rows mislead.
    profile = Profile(
        table.path, table.all_columns(), _spread_sample(table), table.source.has_header
    )
    if options.label_columns:
        names = profile.named(options.label_columns, "--label-column")
        return named_label_columns([column for column in profile.columns if column.name in names])
    return _guess(profile, profile.besides(taken))


def named_label_columns(columns: list[Column]) -> LabelColumns:
    """Columns that are known to hold the labels: all of 0/1, or else all of cells."""
    if len(columns) > 1 and all(column.is_flag or not column.values for column in columns):
        return LabelColumns(tuple(column.name for column in columns), are_flags=True)
    return _as_cells(columns)


def _called_labels(columns: list[Column]) -> list[Column]:
    """A lone "labels" or "label" needs no closer look."""
    found = [c for c in columns if words_of(c.name) in (["label"], ["labels"])]
    return found if len(found) == 1 and found[0].values else []


def _guess(profile: Profile, columns: list[Column]) -> LabelColumns:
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


def _flags(columns: list[Column]) -> list[Column]:
    """Label columns are written alike, so a few of true and false among many of 0/1 are none."""
    flags = [column for column in columns if column.is_flag]
    worded = {c for c in flags if any(t.isalpha() and as_flag(t) is False for t in c.texts)}
    return [c for c in flags if c not in worded] if len(flags) >= 4 * len(worded) else flags


def _is_bookkeeping(column: Column) -> bool:
    """Such as "annotator", "worker_id" and "is_test"; but "date" and "card_id" may be topics."""
    if column.role is Role.METADATA and column.is_number and None in map(as_flag, column.texts):
        return True  # a count, even if it is mostly 0 or 1
    words = words_of(column.name)
    if words[-1:] == ["id"]:
        return words[0] in NUMBERED | {"worker", "reviewer"}
    marks_a_side = len(words) == 2 and words[0] == "is" and words[1] in SIDES
    return marks_a_side or (len(words) == 1 and words[0] in NUMBERED)


def _may_be_labels(column: Column) -> bool:
    if column.is_list:
        return True
    varies = len(set(column.parts)) > 1
    return varies and column.repeats and not column.is_metadata and not _is_others_id(column)


def _is_others_id(column: Column) -> bool:
    """ "user_id" is no label, but "category_id" is."""
    return column.hint is Role.ID and role_of(words_of(column.name)[0]) not in LABEL_ROLES


def _as_cells(columns: list[Column]) -> LabelColumns:
    plural = any(
        column.hint is Role.LABELS or column.name.endswith(("s", "S")) for column in columns
    )
    return LabelColumns(tuple(column.name for column in columns), plural=plural)


def _several(profile: Profile, columns: list[Column]) -> CorpusError:
    return CorpusError(
        f"{profile.path}: several columns could be the labels; "
        f"{profile.choose('--label-column', columns)}, or repeat it to use several"
    )


def _spread_sample(table: Table) -> list[Cells]:
    """Rows from all over the table, by reservoir sampling."""
    sample: dict[int, Cells] = {}
    random = Random(0)
    for seen, cells in enumerate(well_formed(table.source)):
        place = seen if seen < SPREAD_SAMPLE_ROWS else int(random.random() * (seen + 1))
        if place < SPREAD_SAMPLE_ROWS:
            texts = table.layout.text_columns
            sample[place] = cells | {name: as_text(cells.get(name))[:LOOKED_AT] for name in texts}
    return list(filterfalse(table.source.is_total, sample.values()))

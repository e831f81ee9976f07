"""A table as labelled documents."""

from textcat.corpus.builder import NO_TEXT, NOT_LABELLED, CorpusBuilder
from textcat.corpus.labels.spelling import Written
from textcat.corpus.splits import SIDES, Side, held_out_side
from textcat.corpus.tables.cells import as_text
from textcat.corpus.tables.columns.labels import LabelColumns, find_label_columns
from textcat.corpus.tables.columns.profile import COLUMNS_SHOWN
from textcat.corpus.tables.columns.roles import Role, role_of
from textcat.corpus.tables.long_form import JOINED, RowJoiner
from textcat.corpus.tables.table import Row, Table
from textcat.corpus.wording import quoted, some
from textcat.errors import CorpusError

TOTAL = "left out as a total of other rows"


def read_table(table: Table, builder: CorpusBuilder, id_prefix: str = "") -> None:
    """`id_prefix` keeps row numbers apart where several tables make one corpus."""
    if table.layout.feature_columns and not table.source.label_columns:
        raise CorpusError(
            f"{table.path} does not say which attributes are labels; put Mulan's XML file "
            "beside it, add MEKA's -C n to its @relation, or give --label-column"
        )
    columns = find_label_columns(table, builder.options)
    split_column = _split_column(table, columns)
    layout, first = table.layout, len(builder.ids)
    sides: list[Side | None] = []
    joiner = RowJoiner(table, columns.names, builder)
    for chunk in table.chunks():
        added = []
        for row in layout.parse(chunk):
            if len(row.text) < 40 and table.source.is_total(row.cells):
                builder.leave_out("row", TOTAL, table.where(row))
                continue
            labels = _labels(table, row, columns)
            if labels is None and builder.options.blank_labels == "skip":
                builder.leave_out("row", NOT_LABELLED, table.where(row))
            elif not row.text and not layout.feature_columns:
                builder.leave_out("row", NO_TEXT, table.where(row))
            elif labels and joiner.joins(row, labels):
                builder.count("row", JOINED, table.where(row))
            else:
                id = as_text(row.id) if layout.id_column else f"{id_prefix}{row.number}"
                builder.add(id, row.text, labels or Written())
                added.append(row)
        if split_column:
            sides += [SIDES.get(as_text(row.cells.get(split_column)).lower()) for row in added]
        if layout.feature_columns:
            builder.matrices.append(layout.matrix(added))
    if layout.feature_columns:
        _declare(table, builder)
    read_as = f"{table.description}, labels from {_named(table, columns)}"
    if split_column and (held_out := held_out_side(sides)):
        builder.in_test[first:] = [side == held_out for side in sides]
        read_as += f", the split from {quoted(split_column)}"
    builder.plural_labels |= columns.plural
    builder.notes += [f"{table.path}: {note}" for note in table.source.notes]
    builder.describe(table.path, read_as)
    _note_unused(table, (*columns.names, split_column), builder)


def _labels(table: Table, row: Row, columns: LabelColumns) -> Written | None:
    try:
        if row.problem:
            raise ValueError(row.problem)
        return columns.written(row.cells)
    except ValueError as error:
        raise CorpusError(f"{table.where(row)}: {error}") from None


def _split_column(table: Table, labels: LabelColumns) -> str | None:
    named = (name for name in table.columns if role_of(name) is Role.SPLIT)
    return next((name for name in named if name not in labels.names), None)


def _declare(table: Table, builder: CorpusBuilder) -> None:
    declared = table.layout.feature_columns, table.source.label_columns
    if builder.feature_names and declared != (builder.feature_names, builder.declared_labels):
        raise CorpusError(
            f"{table.path} has other attributes than the files before it; name one data set"
        )
    builder.feature_names, builder.declared_labels = declared


def _named(table: Table, columns: LabelColumns) -> str:
    names = list(map(table.name, columns.names))
    if not columns.are_flags:
        return " + ".join(names)
    shown = names if len(names) <= 8 else [*names[:3], "...", *names[-3:]]
    return f"{len(names)} columns of 0/1 ({', '.join(shown)})"


def _note_unused(table: Table, others: tuple[str | None, ...], builder: CorpusBuilder) -> None:
    layout = table.layout
    used = {*layout.text_columns, *layout.feature_columns, *others, layout.id_column}
    if unused := [table.name(column) for column in table.columns if column not in used]:
        builder.notes.append(f"columns not used: {some(unused, COLUMNS_SHOWN)}")

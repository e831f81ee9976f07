"""Add a table's rows to a corpus, following its layout."""

from textcat.corpus.builder import NO_TEXT, NOT_LABELLED, CorpusBuilder
from textcat.corpus.labels import RawLabels
from textcat.corpus.names import Side, held_out_side, untrained_sides
from textcat.corpus.tables.profile import COLUMNS_SHOWN
from textcat.corpus.tables.records import as_text
from textcat.corpus.tables.table import Table, TableRow
from textcat.corpus.wording import some
from textcat.errors import CorpusError

TOTAL = "left out as a total of other rows"
JOINED = "joined to an earlier row that differs only in its label"


def read_table(table: Table, builder: CorpusBuilder, id_prefix: str = "") -> None:
    """`id_prefix` keeps row numbers apart where several tables make one corpus."""
    layout, where, first = table.layout, table.raw.where, len(builder.ids)
    sides: list[Side | None] = []
    blank_sides: list[Side | None] = []
    first_blank = len(builder.usable)
    joiner = RowJoiner(table, builder.labels)
    for batch in table.batches():
        added = []
        for row in layout.parse(batch):
            # The test for totals is slow, and a long text is none.
            if len(row.text) < 40 and table.raw.is_total(row.cells):
                builder.leave_out("row", TOTAL, where(row.place))
                continue
            try:
                if row.problem:
                    raise ValueError(row.problem)
                labels = layout.labels.read(row.cells)
            except ValueError as error:
                raise CorpusError(f"{where(row.place)}: {error}") from None
            if labels is None and builder.options.blank_labels == "skip":
                builder.leave_out("row", NOT_LABELLED, where(row.place))
                if row.text:
                    builder.add_unlabelled(row.text)
                    blank_sides.append(layout.side(row.cells))
            elif not row.text and not layout.feature_columns:
                builder.leave_out("row", NO_TEXT, where(row.place))
            elif labels and joiner.joins(row, labels):
                builder.count("row", JOINED, where(row.place))
            else:
                id = as_text(row.id) if layout.id_column else f"{id_prefix}{row.number}"
                builder.add(id, row.text, labels or RawLabels())
                added.append(row)
        if layout.split_column:
            sides += [layout.side(row.cells) for row in added]
        if layout.feature_columns:
            builder.matrices.append(layout.matrix(added))
    if layout.feature_columns:
        declared = layout.feature_columns, layout.labels.names
        if builder.feature_names and declared != (builder.feature_names, builder.declared_labels):
            raise CorpusError(
                f"{table.path} has other attributes than the files before it; name one data set"
            )
        builder.feature_names, builder.declared_labels = declared
    read_as = table.description
    if layout.split_column and (held_out := held_out_side(sides)):
        builder.in_test[first:] = [side == held_out for side in sides]
        read_as += f", the split from {table.name(layout.split_column)}"
    untrained = untrained_sides(sides)
    builder.usable[first_blank:] = [side not in untrained for side in blank_sides]
    if table.raw.has_header and layout.text_columns:
        builder.text_columns.add(layout.text_columns)
    builder.describe(table.path, read_as)
    builder.layouts.append(table.facts)
    builder.plural_labels |= layout.labels.plural
    builder.notes += [f"{table.path}: {note}" for note in table.raw.notes]
    used = layout.used | {name.partition(".")[0] for name in layout.used}
    if unused := [table.name(column) for column in table.columns if column not in used]:
        builder.notes.append(f"columns not used: {some(unused, COLUMNS_SHOWN)}")


class RowJoiner:
    """Joins the rows of a table in long form, as an SQL join or pandas' `explode` gives.

    Rows with no id, or that differ in another column such as the annotator, stay apart.
    """

    def __init__(self, table: Table, labels: list[RawLabels]) -> None:
        self.labels = labels  # of the documents so far, which a join changes in place
        self.id_column = table.layout.join_column
        self.others = [name for name in table.columns if name != table.layout.labels.names[0]]
        self.documents: dict[int, int] = {}  # from the hash of all but a row's label to its index

    def joins(self, row: TableRow, labels: RawLabels) -> bool:
        """Give the row's label to its earlier document. If False, the row must be added next."""
        if not (self.id_column and labels.cells and as_text(row.cells.get(self.id_column))):
            return False
        key = hash((row.text, *map(str, map(row.cells.get, self.others))))
        at = self.documents.setdefault(key, len(self.labels))
        # A plain copy of a row is a duplicate, which is for `audit` to find.
        if at == len(self.labels) or self.labels[at] == labels:
            return False
        cells = dict.fromkeys(self.labels[at].cells + labels.cells)
        self.labels[at] = RawLabels(cells=tuple(cells))
        return True

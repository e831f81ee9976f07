"""Tables with a row for each label of a document, as an SQL join or pandas' explode gives."""

from textcat.corpus.builder import CorpusBuilder
from textcat.corpus.labels.spelling import Written
from textcat.corpus.tables.cells import as_text
from textcat.corpus.tables.columns.roles import is_id_name
from textcat.corpus.tables.table import Row, Table

JOINED = "joined to an earlier row that differs only in its label"
PANDAS_INDEX = ("column 1", "Unnamed: 0")


class RowJoiner:
    """Rows with no id, or that differ in another column such as the annotator, stay apart."""

    def __init__(
        self, table: Table, label_columns: tuple[str, ...], builder: CorpusBuilder
    ) -> None:
        self.builder = builder
        self.others = [name for name in table.columns if name != label_columns[0]]
        # Ids that repeat may not have been taken for the table's own.
        ids = [name for name in self.others if is_id_name(name) or name in PANDAS_INDEX]
        id_column = table.layout.id_column or next(iter(ids), None)
        self.id_column = id_column if len(label_columns) == 1 else None
        self.places: dict[int, int] = {}  # by the hash of all but a row's label

    def joins(self, row: Row, labels: Written) -> bool:
        """Give the row's label to its earlier document. If False, add the row next."""
        if not (self.id_column and labels.cells and as_text(row.cells.get(self.id_column))):
            return False
        written = self.builder.labels
        key = hash((row.text, *map(str, map(row.cells.get, self.others))))
        place = self.places.setdefault(key, len(written))
        # A plain copy of a row is a duplicate, which is for `audit` to find.
        if place == len(written) or written[place] == labels:
            return False
        written[place] = Written(cells=tuple(dict.fromkeys(written[place].cells + labels.cells)))
        return True

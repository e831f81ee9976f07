"""Python lists, arrays, series and data frames as texts and labels, read as a file's cells are."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from datetime import date, time
from numbers import Number
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from textcat.corpus.wording import counted, printable_name, quoted, some
from textcat.errors import CorpusError

# The table readers are imported where they are used: classifying plain strings needs none.
if TYPE_CHECKING:
    from textcat.corpus.labels import RawLabels
    from textcat.corpus.tables.records import RawTable
    from textcat.corpus.tables.table import LabelColumns

FRAME = Path("the data frame")  # what messages call it
MARKS = (0, 1, "0", "1", None)  # in a row of an indicator matrix; 1 == 1.0 == True
NO_NAMES = (
    "the labels are rows of 0 and 1 with no names; give each text a list of label names, "
    "or give a data frame with a named column for each label"
)


def read_texts(values: Any) -> Sequence[str]:
    """A text for each item or row. A missing one (None, NaN, `pd.NA`) is the empty text.

    A frame of several columns gives the text columns that the command would choose.
    """
    if isinstance(values, (list, tuple)) and set(map(type, values)) <= {str}:
        return values
    from textcat.corpus.corpus import Texts
    from textcat.corpus.tables.records import as_text

    if isinstance(values, Texts):
        return values  # a corpus's, which may be on disk
    if is_frame(values):
        raw = frame_table(values)
        if len(raw.all_columns()) != 1:
            return _joined_texts(raw)
        values = [row[0] for _, row in raw.records()]
    cells = _items(values, "texts must be a list of strings; for one text, pass [text]")
    # A spreadsheet gives 404 as a number among its texts, but numbers alone are a wrong column.
    allowed = (str, Number, date, time) if str in map(type, cells) else ()
    for number, cell in enumerate(cells):
        if cell is not None and not isinstance(cell, allowed):
            raise CorpusError(f"text {number} is {type(cell).__name__}; every text must be a str")
    return [cell if type(cell) is str else as_text(cell) for cell in cells]


def read_labels(values: Any) -> list[tuple[str, ...] | None]:
    """The label names for each item or row; None where it is not labelled, () for no topic.

    A string is a cell, which may hold several labels; the items of a list are never split.
    A frame's columns are all label columns: of cells, or of 0/1 for the label that each names.
    """
    from textcat.corpus.label_cells import UnclearSeparatorError, resolve_labels
    from textcat.corpus.options import DEFAULTS

    columns, rows = _label_rows(values)
    written: list[RawLabels | None] = []
    try:
        for row in rows:
            cells = row if columns.are_flags else {name: _label_cell(row[name]) for name in row}
            written.append(columns.read(cells))
    except ValueError as error:
        problem = str(error).removesuffix(", or name the label columns with --label-column")
        raise CorpusError(f"the labels of text {len(written)}: {problem}") from None
    try:
        given = [labels for labels in written if labels is not None]
        resolved = iter(resolve_labels(given, DEFAULTS, columns.plural, "the labels").labels)
    except UnclearSeparatorError as error:
        problem = str(error).rpartition("; give --label-separator")[0]
        raise CorpusError(f"{problem}; give each text a list of names") from None
    return [None if labels is None else next(resolved) for labels in written]


class Labelled(NamedTuple):
    texts: Sequence[str]
    labels: list[tuple[str, ...]]
    unlabelled: Sequence[str]


def read_labelled(texts: Any, labels: Any, may_lack_labels: bool = False) -> Labelled:
    """The rows to train or evaluate on. Those with no labels or no text are left out of them.

    A warning counts them.
    """
    from textcat.corpus.corpus import Texts, pick

    texts, labels = read_texts(texts), read_labels(labels)
    if len(texts) != len(labels):
        raise CorpusError(
            f"there are {len(texts)} texts and {len(labels)} label lists; they must match"
        )
    unlabelled = {at for at, names in enumerate(labels) if names is None}
    # A corpus has already left out whatever its reader counts as having no text.
    blank = set() if isinstance(texts, Texts) else {i for i, t in enumerate(texts) if not t.strip()}
    kept = [at for at in range(len(texts)) if at not in unlabelled and at not in blank]
    if labels and not kept and not may_lack_labels:
        raise CorpusError("no row has both a text and labels; give names, or [] for no topic")
    for rows, why in ((unlabelled, "as not labelled"), (blank - unlabelled, "for having no text")):
        if rows and kept:
            numbers = some([str(at) for at in sorted(rows)], 3)
            warnings.warn(f"{counted(len(rows), 'row')} left out {why}: {numbers}", stacklevel=3)
    return Labelled(pick(texts, kept), [labels[at] for at in kept], pick(texts, sorted(unlabelled)))


def is_frame(value: Any) -> bool:
    """Asked of the type, which imports nothing and does not make a lazy frame compute."""
    return hasattr(type(value), "columns")


def frame_table(frame: Any, name: Path = FRAME, as_corpus: bool = False) -> RawTable:
    """Any frame that narwhals knows.

    `as_corpus`: as in the frame's CSV file, a named index is a column, and a row may be a total.
    """
    import narwhals

    from textcat.corpus.tables.records import RawTable

    try:
        frame = narwhals.from_native(frame)
    except (TypeError, ValueError) as error:
        reason = " ".join(str(error).split())
        raise CorpusError(f"cannot read {FRAME} ({reason}); give pandas' or Polars'") from error
    if isinstance(frame, narwhals.LazyFrame):
        frame = frame.collect()
    index = narwhals.maybe_get_index(frame) if as_corpus else None
    if index is not None and index.name is not None and index.name not in frame.columns:
        frame = narwhals.from_native(frame.to_native().reset_index())
    columns = tuple(str(name).strip() for name in frame.columns)
    if len(set(columns)) < len(columns):
        raise CorpusError(f"{FRAME} has two columns of one name; rename one")

    def parse(row: tuple[Any, ...]) -> dict[str, Any]:
        return dict(zip(columns, map(_plain, row), strict=True))

    def records() -> Iterator[tuple[int, Any]]:
        return enumerate(frame.iter_rows())  # from 0, as Python counts

    return RawTable(name, "a table", records, parse, columns, is_grid=as_corpus, unit="row")


def _joined_texts(raw: RawTable) -> list[str]:
    from textcat.corpus.options import DEFAULTS
    from textcat.corpus.tables.infer import infer_table

    if raw.columns and next(raw.records(), None) is None:
        return []
    try:
        return list(map(infer_table(raw, DEFAULTS).layout.text, raw.well_formed()))
    except CorpusError:
        shown = some(list(map(quoted, raw.all_columns())), 12)
        raise CorpusError(
            f"it is not clear which columns of {FRAME} are the text; pass one of {shown}"
        ) from None


def _label_rows(values: Any) -> tuple[LabelColumns, Iterable[dict[str, Any]]]:
    """The values as rows of a table. A frame's are streamed, since it may be very wide."""
    from textcat.corpus.tables.infer_labels import named_label_columns, spread_profile
    from textcat.corpus.tables.profile import ColumnProfile

    if is_frame(values):
        raw = frame_table(values)
        if len(raw.all_columns()) != 1:
            return named_label_columns(spread_profile(raw).columns), raw.well_formed()
        name, values = raw.all_columns()[0], [row[0] for _, row in raw.records()]
    else:
        name = str(getattr(values, "name", ""))  # a series called "tags" suggests several in a cell
    if hasattr(values, "toarray"):  # a SciPy sparse matrix
        raise CorpusError(NO_NAMES)
    cells = _items(values, "labels must be a list with an item for each text, such as [['a'], []]")
    given = [cell for cell in cells if cell not in (None, [])]
    are_marks = all(type(cell) is list and all(x in MARKS for x in cell) for cell in given)
    if are_marks and len({len(cell) for cell in given}) == 1 and len(given[0]) > 1:
        raise CorpusError(NO_NAMES)
    return named_label_columns([ColumnProfile(name, ())]), ({name: cell} for cell in cells)


def _items(values: Any, refusal: str) -> list[Any]:
    """The items of any iterable. An array of one column is that column."""
    # A set of texts is taken in the order in which the caller would iterate it.
    items = _plain(list(values) if isinstance(values, Set) else values)
    if not isinstance(items, list):
        raise CorpusError(refusal)
    return [item for [item] in items] if getattr(values, "shape", ())[1:] == (1,) else items


def _plain(value: Any) -> Any:
    """As JSON would hold it: None for every kind of missing value, and a list for any sequence."""
    if type(value) in (str, int, bool):
        return value
    if type(value) is float:
        return value if value == value else None
    if hasattr(value, "toarray"):  # a sparse matrix, each of whose rows is one again
        return value
    if hasattr(value, "tolist"):  # NumPy's scalars and arrays, and series
        value = value.tolist()
    if isinstance(value, str):
        return str.__str__(value)  # an enum's value, not its name
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        # A set has no order, and the order of labels must not depend on the process.
        return list(map(_plain, sorted(value, key=str) if isinstance(value, Set) else value))
    return value if (value != value) is False else None  # NaN and NaT give True, pd.NA itself


def _label_cell(cell: Any) -> Any:
    """Refuse what is no name. Names may come from folders, so need not be valid Unicode."""
    if isinstance(cell, list):
        return list(map(_label_cell, cell))
    if not (cell is None or isinstance(cell, str | Number | dict)):
        raise ValueError(f"{cell!r:.60} is no name; give names, or [] for none")
    return printable_name(cell) if isinstance(cell, str) else cell

"""Which columns hold the text and the ids. Names count first, then content."""

from functools import lru_cache

from textcat.corpus.options import ReadOptions
from textcat.corpus.tables.columns.profile import Column, NoSuchColumnError, Profile
from textcat.corpus.tables.columns.roles import (
    LABEL_ROLES,
    Role,
    is_id_name,
    role_of,
    words_of,
)
from textcat.corpus.wording import quoted
from textcat.errors import CorpusError

BODY_ROLES = (Role.BODY, Role.DESCRIPTION, Role.REMARK)
NEVER_TEXT = (*LABEL_ROLES, Role.GROUP, Role.ID, Role.SPLIT, Role.METADATA)


def find_text_columns(profile: Profile, options: ReadOptions) -> tuple[str, ...]:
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


@lru_cache
def with_late_keys(texts: tuple[str, ...], late: tuple[str, ...]) -> tuple[str, ...]:
    """The text columns of a JSON row with keys that the first rows lacked."""
    titles = [key for key in late if role_of(key) is Role.TITLE]
    return (*titles, *texts, *(key for key in late if role_of(key) is Role.BODY))


def _may_be_text(column: Column) -> bool:
    if column.role is Role.BODY:
        return not (column.is_flag and len(column.values) > 3)
    # A title or description may be blank in the first rows only.
    blank_so_far = not column.values and column.role in (Role.TITLE, Role.DESCRIPTION)
    if column.hint in (Role.METADATA, Role.GROUP) and column.is_prose and not column.repeats:
        return column.words >= 8 or column.hint is Role.GROUP  # "email", "product name"
    return blank_so_far or (column.is_words and column.hint not in NEVER_TEXT)


def _titles(usable: list[Column], free: list[Column], labels_named: bool) -> list[Column]:
    has_labels = labels_named or any(column.hint in LABEL_ROLES for column in free)
    has_labels |= sum(column.is_flag for column in free) > 1

    def is_title(column: Column) -> bool:
        if column.hint is Role.SUBJECT:
            # One repeated word is a class of some kind, even beside labels.
            return not column.repeats or (has_labels and column.words > 1.5)
        return column.role is Role.TITLE or (column.hint is Role.TITLE and not column.repeats)

    return list(filter(is_title, usable))


def _bodies(profile: Profile, columns: list[Column], titles: list[Column]) -> list[Column]:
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


def _only_one(profile: Profile, columns: list[Column]) -> list[Column]:
    if len(columns) > 1:
        raise CorpusError(
            f"{profile.path}: several columns could be the text; "
            f"{profile.choose('--text-column', columns)}, or repeat it to join them"
        )
    return columns


def find_id_column(profile: Profile, options: ReadOptions, texts: tuple[str, ...]) -> str | None:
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

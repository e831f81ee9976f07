"""What a corpus's labels stand for: their names, their parents, and what has replaced them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import cast

from textcat.corpus.labels import label_key
from textcat.corpus.wording import quoted, some
from textcat.errors import CorpusError

Links = dict[str, list[str]]
Labels = Sequence[Sequence[str]]

# Training labels carry their ancestors if this share of the parents is there beside the child.
WITH_PARENTS = 0.9


@dataclass(frozen=True)
class TopicSet:
    """Each field is by id. A label that is not among them is a topic with nothing known of it."""

    names: dict[str, str] = field(default_factory=dict)  # every id; "" if it has no other name
    synonyms: Links = field(default_factory=dict)
    descriptions: dict[str, str] = field(default_factory=dict)
    parents: Links = field(default_factory=dict)
    replaced_by: Links = field(default_factory=dict)  # an empty list retires a topic

    def __bool__(self) -> bool:
        return bool(self.names)

    def check(self, source: object) -> None:
        from graphlib import CycleError, TopologicalSorter

        for id, parents in self.parents.items():
            if unknown := [parent for parent in parents if parent not in self.names]:
                raise CorpusError(
                    f"{source}: the parent of {quoted(id)}, {quoted(unknown[0])}, is not one of "
                    f"its topics; {self.suggestion(unknown[0]) or 'add it, or empty the cell'}"
                )
        for links, what in ((self.replaced_by, "replacement"), (self._parents, "ancestor")):
            try:
                TopologicalSorter(links).prepare()
            except CycleError as error:
                cycle = some([quoted(id) for id in error.args[1][:0:-1]], 6)
                raise CorpusError(
                    f"{source}: a topic is its own {what}, by way of {cycle}; break that cycle"
                ) from None

    def only(self, labels: Iterable[str]) -> TopicSet:
        """The names and parents of these labels, in any of their spellings, and their ancestors."""
        used = {id for label in labels if (id := self.find(label))}
        used.update([ancestor for id in used for ancestor in self.ancestors(id)])
        names = {id: name for id, name in self.names.items() if id in used}
        return TopicSet(names, parents={id: ups for id, ups in self.parents.items() if id in used})

    def words(self, id: str) -> str:
        """The name that a text might use."""
        return self.names.get(id) or readable_name(id)

    def meaning(self, id: str) -> str:
        """A description stands alone if there is no name, since the id may be a code."""
        parts = [self.names.get(id), self.descriptions.get(id)]
        return ": ".join(filter(None, parts)) or readable_name(id)

    def shown(self, id: str) -> str:
        """For people. A name that several share has the id too, so that `find` can take it back."""
        name = self.names.get(id)
        if not name or self.find(name) == id:
            return name or id
        return f"{name} [{id}]"

    def find(self, written: str) -> str | None:
        """The one topic with this id, or else this name, or else this synonym, in any case."""
        if written in self.names:
            return written
        for opening in re.finditer(r"^<|\[", written) if written.endswith((">", "]")) else ():
            if (id := written[opening.end() : -1]) in self.names:
                return id
        ids = self._spellings.get(label_key(written), ())
        return ids[0] if len(ids) == 1 else None

    def nearest(self, written: str, others: Iterable[str] = (), likeness: float = 0.7) -> list[str]:
        """The topics, or other labels, that are spelled most like this."""
        from difflib import get_close_matches

        spellings = {label_key(label): [label] for label in others} | self._spellings
        close = get_close_matches(label_key(written), spellings, 3, likeness)
        return list(dict.fromkeys(self.shown(id) for key in close for id in spellings[key]))[:3]

    def suggestion(self, written: str, others: Iterable[str] = ()) -> str:
        close = self.nearest(written, others)
        return f"did you mean {' or '.join(map(quoted, close))}?" if close else ""

    def current(self, id: str) -> list[str]:
        """What it has become: itself, its replacements, or nothing."""
        reached = _reached(self.replaced_by, id)
        return [one for one in (id, *reached) if one not in self.replaced_by]

    def ancestors(self, id: str) -> list[str]:
        return _reached(self._parents, id)

    def parents_of(self, id: str) -> list[str]:
        return self._parents.get(id, [])

    def resolved(self, labels: Labels, with_ancestors: bool = False) -> Sequence[tuple[str, ...]]:
        """Each document's labels, however they are written, as today's ids."""

        @cache
        def ids(written: str) -> list[str]:
            found = self.current(self.find(written) or written)
            return found + [one for id in found if with_ancestors for one in self.ancestors(id)]

        if not self:
            return cast(Sequence[tuple[str, ...]], labels)
        return [tuple(dict.fromkeys(id for one in own for id in ids(one))) for own in labels]

    def carry_ancestors(self, labels: Labels) -> bool:
        there = [up in own for own in labels for id in own for up in self.parents_of(id)]
        return sum(there) > WITH_PARENTS * len(there)

    def assignable(self, used: set[str]) -> list[str]:
        """The `used` labels and all other topics, but for those that only head a group.

        A topic at the top does that. So does any parent, where people have chosen leaves alone.
        """
        parents = {parent for some in self._parents.values() for parent in some}
        if used & parents or not used:
            parents = {parent for parent in parents if not self.parents_of(parent)}
        return sorted(used | (self.names.keys() - parents - self.replaced_by.keys()))

    @cached_property
    def _parents(self) -> Links:
        """A parent that was replaced hands its children on."""
        return {
            id: list(
                dict.fromkeys(
                    new for up in ups for new in self.current(up) if id != new or id == up
                )
            )
            for id, ups in self.parents.items()
            if id not in self.replaced_by
        }

    @cached_property
    def _spellings(self) -> Links:
        """Later kinds win: synonyms, replaced topics' names, other names, and ids."""
        names = [(name, id) for id, name in self.names.items() if name]
        kinds = (
            [(synonym, id) for id, some in self.synonyms.items() for synonym in some],
            [pair for pair in names if pair[1] in self.replaced_by],
            [pair for pair in names if pair[1] not in self.replaced_by],
            [(id, id) for id in self.names],
        )
        spellings: Links = {}
        for pairs in kinds:
            found = defaultdict(list)
            for spelling, id in pairs:
                found[label_key(spelling)].append(id)
            spellings |= found
        return spellings


NO_TOPICS = TopicSet()


def _reached(links: Links, start: str) -> list[str]:
    """All that can be reached from `start`, the nearest first."""
    found, seen = [start], {start}
    for id in found:
        new = [one for one in links.get(id, ()) if one not in seen]
        found += new
        seen.update(new)
    return found[1:]


def readable_name(name: str) -> str:
    """The end of a URI, with `camelCase` and `snake_case` in words."""
    if "://" in name:
        name = re.split("[/#]", name.rstrip("/#>"))[-1]
    return re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", name).replace("_", " ")

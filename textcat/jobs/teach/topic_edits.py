"""The topics that people add, rename and merge on the page.

They are kept beside the answers, as a small topics table that is laid over the given topics. So
the user's own topics file is never written to, and later changes to it still count.
"""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from textcat.atomic import replacing
from textcat.corpus.labels import label_key, tidy
from textcat.corpus.topics import TopicSet
from textcat.corpus.wording import quoted
from textcat.errors import CorpusError, OptionError

LONGEST_NAME = 200
Edits = dict[str, dict[str, str]]  # by id: any of name, description and replaced_by


def edits_path(answers: Path) -> Path:
    return answers.with_name(f"{answers.stem}.topics.json")


class TopicEdits:
    def __init__(self, path: Path, given: TopicSet, used: Iterable[str]) -> None:
        """`used` are the labels that people have given, which are topics in any case."""
        self.path, self._edits = path, _read(path)
        known = _edited(given, self._edits)
        others = {label_key(label): label for label in used if not known.find(label)}
        self._given = replace(given, names=given.names | dict.fromkeys(others.values(), ""))
        self.topics = _edited(self._given, self._edits)
        self.topics.check(path)

    def add(self, name: str, description: str = "") -> str:
        """Returns its id. A name that was merged or renamed away comes back as a topic."""
        name = self._free(name)
        id = next((id for id in self._edits if label_key(id) == label_key(name)), name)
        self._write({id: {"description": tidy(description), "replaced_by": ""}})
        return id

    def rename(self, id: str, name: str, description: str | None = None) -> str:
        """Returns its id, which changes too where it is the topic's only name."""
        id, topics = self.current(id), self.topics
        name = self._free(name, but=id)
        told = topics.descriptions.get(id, "") if description is None else tidy(description)
        if name == topics.shown(id):
            self._write({id: {"description": told}})
        elif topics.names[id] or label_key(name) == label_key(id):
            self._write({id: {"name": name, "description": told}})
        else:
            self._write({name: {"description": told, "replaced_by": ""}, id: {"replaced_by": name}})
            return name
        return id

    def merge(self, id: str, into: str) -> str:
        id, into = self.current(id), self.current(into)
        if id == into:
            raise OptionError("a topic cannot be merged into itself; choose another")
        self._write({id: {"replaced_by": into}})
        return into

    def replaces(self, labels: Iterable[str]) -> bool:
        return any(self._edits.get(label, {}).get("replaced_by") for label in labels)

    def current(self, label: str) -> str:
        """Another person may have renamed it since the page was drawn."""
        id = self.topics.find(label)
        if id is None or not (now := self.topics.current(id)):
            raise OptionError(f"there is no topic {quoted(label)}; add it first")
        return now[0]

    def _free(self, name: str, but: str | None = None) -> str:
        name = tidy(name)
        if not 0 < len(name) <= LONGEST_NAME:
            raise OptionError(f"give the topic a name of 1 to {LONGEST_NAME} characters")
        taken = self.topics.find(name)
        if taken not in (None, but) and taken not in self.topics.replaced_by:
            raise OptionError(f"there is already a topic {quoted(self.topics.shown(taken or ''))}")
        return name

    def _write(self, changes: Edits) -> None:
        edits = self._edits | {id: self._edits.get(id, {}) | new for id, new in changes.items()}
        topics = _edited(self._given, edits)
        topics.check("that change")
        rows = [{"id": id, **fields} for id, fields in edits.items()]
        with replacing(self.path) as draft:
            draft.write_text(json.dumps(rows, ensure_ascii=False, indent=1), "utf-8", "replace")
        self._edits, self.topics = edits, topics


def _read(path: Path) -> Edits:
    if not path.exists():
        return {}
    try:
        rows = json.loads(path.read_bytes())
        return {str(row.pop("id")): {key: str(row[key]) for key in row} for row in rows}
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise CorpusError(
            f"{path} should list the topics that were changed on the page, but cannot be read "
            f"({error}); mend it, or delete it to drop those changes"
        ) from None


def _edited(given: TopicSet, edits: Edits) -> TopicSet:
    names, descriptions = dict(given.names), dict(given.descriptions)
    parents, replaced_by = dict(given.parents), dict(given.replaced_by)
    for id, fields in edits.items():
        names[id] = fields.get("name", names.get(id, ""))
        descriptions[id] = fields.get("description", descriptions.get(id, ""))
        if new := fields.get("replaced_by"):
            names.setdefault(new, "")
            replaced_by[id] = [new]
            if new not in given.names and id in parents:  # it was renamed, and keeps its place
                parents.setdefault(new, parents[id])
        elif new is not None:
            replaced_by.pop(id, None)
    descriptions = {id: text for id, text in descriptions.items() if text}
    return TopicSet(names, given.synonyms, descriptions, parents, replaced_by)

"""The concepts of a SKOS vocabulary, in Turtle, RDF/XML or N-Triples."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from textcat.corpus.files import open_bytes, read_bytes
from textcat.corpus.suffixes import suffix_of
from textcat.errors import CorpusError
from textcat.installation import require_extra

SKOS, XL = "http://www.w3.org/2004/02/skos/core#", "http://www.w3.org/2008/05/skos-xl#"
TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
DEPRECATED = "http://www.w3.org/2002/07/owl#deprecated"
REPLACED_BY = "http://purl.org/dc/terms/isReplacedBy"
NOT_CONCEPTS = {f"{SKOS}{kind}" for kind in ("ConceptScheme", "Collection", "OrderedCollection")}

SUFFIXES = (".ttl", ".turtle", ".n3", ".nt", ".rdf", ".owl", ".xml", ".skos")
START = re.compile(
    rb"(?:\s|#.*\n)*+(?:@prefix |@base |PREFIX |<\?xml|<rdf:RDF|<\S+>\s+(?:<\S+>|a)\s)"
)
# Each level multiplies the text, so a small file could fill the memory.
NESTED_ENTITY = re.compile(rb"<!ENTITY[^>]*&[^>]*&[^>]*>")


@dataclass
class TopicEntry:
    """A topic as its file has it. Names and descriptions come with their language, or ""."""

    id: str
    place: str
    names: list[tuple[str, str]] = field(default_factory=list)
    synonyms: list[str] = field(default_factory=list)
    descriptions: list[tuple[str, str]] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)
    replaced_by: list[str] = field(default_factory=list)
    retired: bool = False


def is_rdf(path: Path) -> bool:
    with open_bytes(path) as file:
        return suffix_of(path) in SUFFIXES or bool(START.match(_unmarked(file.read(4096))))


def read_concepts(path: Path) -> list[TopicEntry]:
    facts = _facts(path)

    def texts(own: dict[str, list[Any]], name: str) -> list[tuple[str, str]]:
        forms = (facts.get(label.value, {}).get(f"{XL}literalForm", ()) for label in own[XL + name])
        return _literals([*own[SKOS + name], *(form for some in forms for form in some)])

    entries = {}
    for id, own in facts.items():
        kinds, retired = {kind.value for kind in own[TYPE]}, _is_retired(own)
        is_concept = f"{SKOS}Concept" in kinds or own[f"{SKOS}prefLabel"] or own[f"{XL}prefLabel"]
        if (is_concept or retired) and not kinds & NOT_CONCEPTS:
            entries[id] = TopicEntry(
                id,
                str(path),
                texts(own, "prefLabel") or _literals(own[LABEL]),
                [text for kind in ("altLabel", "hiddenLabel") for _, text in texts(own, kind)],
                texts(own, "definition") or texts(own, "scopeNote"),
                sorted(parent.value for parent in own[f"{SKOS}broader"]),
                sorted(new.value for new in own[REPLACED_BY]),
                retired,
            )
    for id in entries:
        for child in facts[id][f"{SKOS}narrower"]:
            if child.value in entries:
                entries[child.value].parents.append(id)
    return list(entries.values())


def _facts(path: Path) -> dict[str, dict[str, list[Any]]]:
    """The objects of each subject, by predicate."""
    require_extra("skos", "pyoxigraph")
    from pyoxigraph import RdfFormat, parse

    data = _unmarked(read_bytes(path))
    is_xml = re.match(rb"\s*<(?:[?!]|[\w:]+\s)", data)  # N-Triples is a part of Turtle
    if is_xml and NESTED_ENTITY.search(data):
        raise CorpusError(f"{path} defines XML entities by other entities; save it as Turtle")
    facts: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    try:
        format = RdfFormat.RDF_XML if is_xml else RdfFormat.TURTLE
        for triple in parse(data, format, base_iri="urn:topic:", lenient=True):
            if hasattr(triple.object, "value") and hasattr(triple.subject, "value"):
                facts[triple.subject.value][triple.predicate.value].append(triple.object)
    except (SyntaxError, ValueError, OSError) as error:
        problem = " ".join(str(error).split())[:200]
        raise CorpusError(f"{path} is not valid {format.name} ({problem}); mend it") from error
    return dict(facts)


def _is_retired(own: dict[str, list[Any]]) -> bool:
    return bool(own[REPLACED_BY]) or any(it.value in ("true", "1") for it in own[DEPRECATED])


def _literals(objects: list[Any]) -> list[tuple[str, str]]:
    """Sorted, since triples have no order."""
    return sorted({(it.language or "", it.value) for it in objects if hasattr(it, "language")})


def _unmarked(data: bytes) -> bytes:
    return data.removeprefix(b"\xef\xbb\xbf")

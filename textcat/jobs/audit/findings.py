"""What an audit finds."""

from typing import Any, Literal, NamedTuple

from textcat.corpus.corpus import Corpus

Kind = Literal["wrong", "missing", "conflict", "leak", "rare", "copies"]
EXCERPT = 300


class Finding(NamedTuple):
    kind: Kind
    documents: list[int]  # places in the corpus: the one at issue, then those that bear on it
    reason: str
    label: str | None = None  # the one in doubt
    suggestion: str | None = None
    suspicion: float | None = None

    def mended(self, labels: tuple[str, ...]) -> list[str]:
        """A document's labels with the suggestion taken. Rarity alone removes no label."""
        removed = self.label if self.kind == "wrong" or self.suggestion else None
        kept = [label for label in labels if label != removed]
        return list(dict.fromkeys([*kept, self.suggestion] if self.suggestion else kept))


class Audit(NamedTuple):
    """Each list has its gravest finding first."""

    corpus: Corpus
    mislabels: list[Finding]
    conflicts: list[Finding]
    leaks: list[Finding]
    rare: list[Finding]
    groups: list[Finding]
    notes: list[str]

    def findings(self, top: int | None = None) -> list[Finding]:
        kinds = self.mislabels, self.conflicts, self.leaks, self.rare, self.groups
        return [finding for findings in kinds for finding in findings[:top]]

    def describe(self, document: int) -> dict[str, Any]:
        corpus = self.corpus
        text = corpus.texts[document][: 10 * EXCERPT] if corpus.texts else ""
        return {
            "id": _encodable(corpus.ids[document]),
            "part": "test" if corpus.in_test and corpus.in_test[document] else "training",
            "labels": corpus.labels[document],
            "text": _encodable(" ".join(text.split())[:EXCERPT]),
        }


def _encodable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()

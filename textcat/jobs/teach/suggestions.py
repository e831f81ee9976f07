"""What a model suggests for one document, and the words that speak for each suggestion."""

from typing import Any

from textcat.corpus.topics import TopicSet
from textcat.model.explanation import explain, highlight
from textcat.model.model import Model
from textcat.model.policy import Policy
from textcat.model.results import Evidence

# Explaining takes time by the square of a text's length, so only its start has evidence marked.
JUDGED, EXPLAINED = 100_000, 1500
SHOWN, WORDS = Policy(top=5), 5
# With few answers, such words get weight by chance, and marking them would only distract.
FILLERS = "a an and are at be by for i in is it me my of on or that the this to was"


def _tells(word: Evidence) -> bool:
    return (
        word.weight > 0
        and word.text.lower() not in FILLERS.split()
        and any(map(str.isalnum, word.text))
    )


def suggest(model: Model, text: str, topics: TopicSet) -> dict[str, Any]:
    """`pieces` are the start of the text, cut at the evidence. `topics` may be newer than the
    model's.
    """
    start = text[:EXPLAINED]
    if start == text:
        result = explained = explain(model, text, SHOWN)
    else:
        [result] = model.classify([text[:JUDGED]], SHOWN, jobs=1)
        explained = explain(model, start, Policy(top=0), [one.label for one in result.topics])
    evidence = {
        topic.label: [word for word in topic.evidence or () if _tells(word)][:WORDS]
        for topic in explained.topics
    }
    found: dict[str, dict[str, Any]] = {}
    for topic in result.topics:
        words = evidence.get(topic.label, [])
        for id in topics.resolved([[topic.label]])[0]:
            found.setdefault(
                id,
                {
                    "id": id,
                    "score": min(max(topic.score, 0), 1),
                    "ticked": topic.label in result.labels,
                    "evidence": {word.text: word.weight / words[0].weight for word in words},
                },
            )
    marked = [topic._replace(evidence=evidence[topic.label]) for topic in explained.topics]
    return {
        "suggestions": list(found.values()),
        "pieces": list(map(list, highlight(model, start, marked))),
    }

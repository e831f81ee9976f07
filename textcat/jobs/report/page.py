"""The HTML report: evaluate a model, fill in the template, and write the page."""

from base64 import b64encode
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from textcat.atomic import check_replaceable, replacing
from textcat.categorizer import Categorizer
from textcat.corpus.corpus import Corpus
from textcat.installation import __version__
from textcat.jobs.report.cases import Case, explained, quoted
from textcat.jobs.report.curves import NEGLIGIBLE, calibration_error
from textcat.jobs.report.glossary import DETAILS, HEADLINE
from textcat.jobs.report.mistakes import ErrorAnalysis
from textcat.model.evaluate import Evaluation, label_numbers
from textcat.model.model import Model
from textcat.model.policy import Policy
from textcat.progress import Progress

FOLDER = Path(__file__).parent
SIGNATURE = "<!doctype html><!-- textcat report -->"
TOPICS_WITH_CASES = 300  # keeps the page to about a megabyte


class TopicErrors(NamedTuple):
    label: str
    missed: list[Case]
    extra: list[Case]


class Report:
    def __init__(self, path: Path, title: str) -> None:
        """Refuses a bad `path` now, before the work."""
        # Through links and corrections a corpus may draw on any file, so none is safe to replace.
        check_replaceable(path, "a textcat report", SIGNATURE.encode())
        self._path, self._title = path, title

    def evaluate(
        self,
        categorizer: Categorizer,
        corpus: Corpus,
        policy: Policy,
        jobs: int | None,
        progress: Progress,
    ) -> Evaluation:
        """Evaluate, and write the page from the same pass over the documents."""
        model = categorizer.model
        corpus = replace(corpus, labels=model.topics.resolved(corpus.labels, model.with_ancestors))
        names, _ = label_numbers(model, corpus.labels)
        analysis = ErrorAnalysis(names)
        evaluation = categorizer.evaluate_corpus(corpus, policy, jobs, progress, analysis.add)
        page = self._render(model, corpus, policy, evaluation, analysis)
        with replacing(self._path) as draft:
            # A file name, or a JSON escape, may have left half a character in a text.
            draft.write_bytes(f"{SIGNATURE}\n{page}\n".encode(errors="replace"))
        return evaluation

    def _render(
        self,
        model: Model,
        corpus: Corpus,
        policy: Policy,
        evaluation: Evaluation,
        analysis: ErrorAnalysis,
    ) -> str:
        probabilities = model.scorer.calibrated
        bands = analysis.scores.bands(probabilities)
        topics = {label: _with_counts(row) for label, row in evaluation.topics_seen().items()}
        troubled = _troubled(corpus, topics, analysis)
        script = (FOLDER / "report.js").read_text(encoding="utf-8")
        templates = Environment(
            loader=FileSystemLoader([FOLDER, FOLDER.parents[1]]),  # the second has theme.css
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        templates.globals["shown_as"] = model.topics.shown
        return templates.get_template("report.html").render(
            title=self._title,
            version=__version__,
            script=script,
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
            model=model,
            policy=policy,
            evaluation=evaluation,
            headline=HEADLINE,
            details=DETAILS,
            topics=topics,
            troubled=troubled,
            anchors={one.label: f"topic-{place}" for place, one in enumerate(troubled)},
            curve=analysis.scores.precision_recall(),
            probabilities=probabilities,
            negligible=NEGLIGIBLE,
            bands=bands,
            calibration_error=calibration_error(bands),
            confusions=analysis.confusions(),
            extra=[explained(model, corpus, one) for one in analysis.wrongly_assigned.mistakes],
            missed=[explained(model, corpus, one) for one in analysis.missed.mistakes],
        )


def _troubled(
    corpus: Corpus, topics: dict[str, dict[str, Any]], analysis: ErrorAnalysis
) -> list[TopicErrors]:
    """The topics with the most errors."""
    worst = sorted(topics, key=lambda label: -topics[label]["errors"])[:TOPICS_WITH_CASES]
    return [
        TopicErrors(
            label,
            [quoted(corpus, one) for one in analysis.missed.of_topic(label)],
            [quoted(corpus, one) for one in analysis.wrongly_assigned.of_topic(label)],
        )
        for label in worst
        if topics[label]["errors"]
    ]


def _with_counts(row: dict[str, Any]) -> dict[str, Any]:
    right = round(row["recall"] * row["support"])
    missed, extra = row["support"] - right, row["predicted"] - right
    return row | {"right": right, "missed": missed, "extra": extra, "errors": missed + extra}

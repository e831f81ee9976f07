"""Train on a corpus, and save the model."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from textcat.categorizer import Categorizer
from textcat.corpus.corpus import Corpus
from textcat.corpus.descriptions import read_descriptions
from textcat.evaluation.copies import fair_test_part
from textcat.features.inputs import inputs_of
from textcat.model.file import check_destination
from textcat.progress import Progress
from textcat.training.settings import choose_settings
from textcat.training.train import train_model


class TrainJob:
    """Making one checks the options and the model's path, before any corpus is read."""

    def __init__(
        self, path: Path, preset: str, label_descriptions: Path | None, **options: Any
    ) -> None:
        self._path, self._descriptions = path, label_descriptions
        described: dict[str, str] | None = {} if label_descriptions else None
        self._settings = choose_settings(preset, label_descriptions=described, **options)
        check_destination(path)

    def read_descriptions(self, corpus: Corpus) -> list[str]:
        """Read the table of label descriptions, if there is one. Returns notes for the user."""
        if not self._descriptions:
            return []
        described = read_descriptions(self._descriptions, corpus.label_names)
        features = replace(self._settings.features, label_descriptions=described)
        self._settings = replace(self._settings, features=features)
        return [
            f"{self._descriptions} describes {len(described)} of {len(corpus.label_names)} labels"
        ]

    def run(self, corpus: Corpus, jobs: int | None, progress: Progress) -> Categorizer:
        """Quality is measured on the corpus's test part, if it has one."""
        training, (test, copies) = corpus.training_part(), fair_test_part(corpus, jobs)
        model = train_model(
            inputs_of(training),
            training.labels,
            self._settings,
            test=(inputs_of(test), test.labels) if test else None,
            jobs=jobs,
            progress=progress,
        )
        if copies:
            model.about["held_out"]["copies_left_out"] = copies
        categorizer = Categorizer(model)
        categorizer.save(self._path)
        return categorizer

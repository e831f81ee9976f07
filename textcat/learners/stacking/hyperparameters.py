"""The main model's hyperparameters.

The defaults were chosen on the training folds of four public corpora: news, Reddit comments,
question titles and bank messages. docs/benchmarks.md says what each part is worth.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class NetworkSettings:
    hidden: int = 64
    steps: int = 35_000  # aimed at, within the bounds on epochs
    label_steps: int = 50  # more for each label
    least_epochs: int = 2
    most_epochs: int = 30
    input_rate: float = 0.5
    output_rate: float = 0.08
    input_dropout: float = 0.2
    margin: float = 0.3  # rare labels must win by this times log(commonest count / their count)
    negatives: int = 1024  # with more labels than this, false ones are sampled

    def epochs(self, documents: int, labels: int) -> int:
        steps = self.steps + self.label_steps * labels
        return min(max(round(steps / documents), self.least_epochs), self.most_epochs)


@dataclass(frozen=True)
class SVMSettings:
    cost: float = 0.012  # C, for a feature that is no commoner with the label than without
    term_weights: float = 1.9  # how far a feature's log-ratio for the label raises its C
    dense_cost: float = 0.3  # C for features that every document has, such as an encoder's
    shortlist: int = 32  # a label's SVM learns from the documents that rank it this high


@dataclass(frozen=True)
class RerankerSettings:
    candidates: int = 8
    co_occurrence: bool = True
    label_names: bool = True
    hierarchy: bool = True
    hidden: int = 24  # units; with 0 it is a logistic regression
    updates: int = 600  # of its weights
    examples: int = 80_000  # the most candidates that it learns from
    ensemble: int = 1  # rerankers for each half of the documents
    corrections: bool = True  # each label's own, to the shared log-odds
    context_labels: int = 0  # how many of the commonest labels those depend on
    macro_weight: float = 0.2  # the thresholds aim at micro-F1 plus this much macro-F1

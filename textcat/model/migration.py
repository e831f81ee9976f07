"""Format 1 to format 2. Format 1 stored each part under its Python class's and fields' names."""

from typing import Any

# For each class: its part, and the keys that differ from its fields.
PARTS: dict[str, tuple[str, dict[str, str]]] = {
    "Model": ("model", {"featurizer": "features", "record": "precision_curves"}),
    "Limits": ("limits", {}),
    "TrackRecord": ("precision_curves", {}),
    "PrecisionCurve": ("precision_curve", {}),
    "Rows": ("csr", {}),
    "WeightTable": ("quantized", {}),
    "Vectorizer": ("vectorizer", {"recipe": "config", "familiarity": "word_rarity"}),
    "Recipe": ("feature_config", {"weights": "block_weights"}),
    "Lexicon": ("lexicon", {}),
    "Familiarity": ("word_rarity", {"cuts": "limits"}),
    "Scaler": ("scaler", {}),
    "Embedding": ("embedding", {}),
    "Encoder": ("encoder", {}),
    "DecisionStage": ("stacking", {"witnesses": "base", "judge": "reranker", "cuts": "thresholds"}),
    "Witnesses": (
        "base_models",
        {
            "linear": "svm",
            "pairs": "label_pairs",
            "names": "label_names",
            "meanings": "label_vectors",
        },
    ),
    "ReluNetwork": ("relu_network", {}),
    "LinearPath": ("one_vs_rest_svm", {"say": "share"}),
    "LabelPairs": ("label_pairs", {}),
    "LabelNames": ("label_names", {}),
    "Judge": ("reranker", {}),
    "LabelCorrections": (
        "label_corrections",
        {"watched": "context_labels", "influences": "weights"},
    ),
    "ThresholdFunction": ("threshold_function", {}),
    "TanhNetworks": ("tanh_networks", {}),
    "RuleTree": ("rule_tree", {"cuts": "thresholds"}),
    "KernelMachine": ("kernel_machine", {}),
    "Hyperplanes": ("hyperplanes", {}),
    "RoughNeighbours": ("rough_neighbours", {"topics": "clusters"}),
}
TOPIC_KEYS = ("names", "synonyms", "descriptions", "parents", "replaced_by")
# Keys that format 1 lacked, with the values that leave its answers as they were.
ADDED: dict[str, dict[str, Any]] = {
    "model": {
        "domain": None,
        "topics": {"part": "topics"} | {key: {} for key in TOPIC_KEYS},
        "with_ancestors": False,
        "unmeasured": None,
        "passages": None,
    },
    "vectorizer": {"name_matcher": None},
    "stacking": {"by_name": None, "widens": False},
    "base_models": {"mentions": None, "parents": None, "centroids": None},
    "feature_config": {"codes": False, "punctuation": False},
    "lexicon": dict.fromkeys(("endings", "deletions", "deletion_ranks", "respelled"))
    | {"any_ending": 0},
}


def from_format_1(stored: Any) -> Any:
    if not isinstance(stored, dict) or "array" in stored:
        return stored
    if "json" in stored:
        return stored["json"]
    name, keys = PARTS[stored["class"]]
    fields = stored["fields"].items()
    renamed = {keys.get(field, field): from_format_1(value) for field, value in fields}
    return {"part": name, **ADDED.get(name, {}), **renamed}

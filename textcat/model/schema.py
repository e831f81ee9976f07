"""Model format 2: the parts that a model file may hold, and how they must fit together.

A part is stored as `{"part": NAME, KEY: value, ...}`, and an array as `{"array": NAME}`. A part's
keys fill its class's fields in order, so classes and fields can be renamed freely. Changing a name,
a key or a meaning here makes a new format, which needs a migration.

A key's type is one of several, parted by `|`: a JSON type, an array such as `f32[rows columns]`
(`float` and `int` are of any size), or a part. Axes with one name must be equally long within a
part, and those in SHARED_AXES throughout the model. Compiled loops check no index, so nothing that
they read may be left unchecked here.
"""

import re
from collections.abc import Callable
from importlib import import_module
from itertools import chain
from typing import Any

import numpy as np

from textcat.corpus.topics import TopicSet
from textcat.features.embedding import Embedding
from textcat.features.lexicon import Lexicon, stemmers
from textcat.features.mentions import NameMatcher
from textcat.features.passages import PassageRule
from textcat.features.rarity import WordRarity
from textcat.features.rows import Rows
from textcat.features.scaling import Scaler
from textcat.features.vectorizer import FeatureConfig, Vectorizer
from textcat.learners.names_alone import NamesAlone
from textcat.learners.ranking import Limits
from textcat.learners.stacking.base_models import Centroids, OneVsRestSVM, ReluNetwork, WeightTable
from textcat.learners.stacking.label_evidence import LabelNames, LabelPairs, MentionRecord
from textcat.learners.stacking.meta_features import BaseModels
from textcat.learners.stacking.model import LabelCorrections, Reranker, StackedModel
from textcat.loops import padded
from textcat.model.model import Model
from textcat.model.passages import SHORTEST_PASSAGE
from textcat.model.review import DomainLimits, PrecisionCurve, PrecisionCurves

Arrays = dict[str, np.ndarray]

SHARED_AXES = ("labels", "features", "vocabulary")
JSON_TYPES: dict[str, Any] = {
    "null": type(None),
    "bool": bool,
    "int": int,
    "float": int | float,
    "str": str,
    "json": dict,
}
ARRAY_TYPES = {"float": np.floating, "int": np.signedinteger, "i8": np.int8, "u64": np.uint64}
ARRAY_TYPES |= {"f32": np.float32, "bool": np.bool_}


class Part:
    """`kind` is a class; or its path in the package, where most models need not import it."""

    def __init__(self, kind: type | str, valid: Callable[[Any], Any] = id, /, **keys: str) -> None:
        self.path = f"textcat.{kind}" if isinstance(kind, str) else _path(kind)
        self.valid, self.keys = valid, keys

    @property
    def kind(self) -> type:
        module, _, name = self.path.rpartition(".")
        return getattr(import_module(module), name)


def _path(kind: type) -> str:
    return f"{kind.__module__}.{kind.__name__}"


def _indices_in_range(rows: Rows) -> Any:
    whole = rows.starts[0] == 0 and rows.starts[-1] == len(rows.columns)
    return whole and (rows.lengths() >= 0).all() and _below(rows.columns, rows.width)


def _holds_text(topics: TopicSet) -> bool:
    links = (*topics.synonyms.values(), *topics.parents.values(), *topics.replaced_by.values())
    texts = chain(topics.names.values(), topics.descriptions.values(), *links)
    return set(map(type, links)) <= {list} and set(map(type, texts)) <= {str}


def _below(indices: np.ndarray, end: Any) -> Any:
    return ((indices >= 0) & (indices < end)).all()


PARTS = {
    "model": Part(
        Model,
        Model.parts_fit,
        labels="[str labels]",
        features="vectorizer|scaler",
        scorer="stacking|tuned|tanh_networks|rule_tree|kernel_machine|hyperplanes|rough_neighbours"
        "|names_alone",
        limits="limits",
        embedding="embedding|null",
        precision_curves="precision_curves|null",
        domain="domain_limits|null",
        about="json",
        topics="topics",
        with_ancestors="bool",
        unmeasured="bool[labels]|null",
        passages="passage_rule|null",
    ),
    "passage_rule": Part(
        PassageRule, lambda it: it.length >= SHORTEST_PASSAGE, length="int", cohesion="float"
    ),
    "topics": Part(
        TopicSet,
        _holds_text,
        names="json",
        synonyms="json",
        descriptions="json",
        parents="json",
        replaced_by="json",
    ),
    "limits": Part(
        Limits, lambda it: min(it.least, it.most or 0) >= 0, least="int", most="int|null"
    ),
    "domain_limits": Part(
        DomainLimits, least_support="float", none_is_an_answer="bool", least_words="int"
    ),
    "precision_curves": Part(PrecisionCurves, topics="precision_curve", none="precision_curve"),
    "precision_curve": Part(
        PrecisionCurve, confidences="float[n]", precisions="float[n]", shares="float[n]"
    ),
    "csr": Part(
        Rows, _indices_in_range, starts="int[m]", columns="int[n]", values="float[n]", width="int"
    ),
    "quantized": Part(
        WeightTable,
        lambda it: it.width > 0 and padded(it.width) == it.codes.shape[1],
        codes="i8[m n]",
        scales="f32[m]",
        checksums="u64[m]",
        width="int",
    ),
    # Features
    "vectorizer": Part(
        Vectorizer,
        lambda it: not it.rarity or len(it.rarity.rarities) == 2 * len(it.lexicon.words) + 2,
        config="feature_config",
        lexicon="lexicon",
        keys="u64[vocabulary]",
        idf="f32[vocabulary]|null",
        word_rarity="word_rarity|null",
        name_matcher="name_matcher|null",
    ),
    "name_matcher": Part(NameMatcher, keys="u64[m]", labels="csr[m labels]", spellings="u64[n]"),
    "feature_config": Part(
        FeatureConfig,
        lambda it: 1 <= it.gram_lengths[0] <= it.gram_lengths[1] <= 16,
        symbols="bool",
        block_weights="[float 4]",
        lead_length="int",
        gram_lengths="[int 2]",
        unit_length="bool",
        codes="bool",
        punctuation="bool",
    ),
    "lexicon": Part(
        Lexicon,
        lambda it: (
            len(it.words)
            and (it.stemmer is None or it.stemmer in stemmers())
            and (it.deletions is None or _below(it.deletion_ranks, len(it.respelled)))
        ),
        words="u64[n]",
        terms="u64[n]",
        endings="u64[m]|null",
        stemmer="str|null",
        deletions="u64[k]|null",
        deletion_ranks="int[k]|null",
        respelled="u64[r]|null",
        any_ending="int",
    ),
    "word_rarity": Part(
        WordRarity,
        lambda it: len(it.lengths),
        rarities="float[m]",
        lengths="int[n]",
        limits="float[n]",
    ),
    "scaler": Part(Scaler, scales="float[vocabulary]", centres="float[vocabulary]|null"),
    "embedding": Part(Embedding, encoder="encoder", centre="float[n]", scale="float"),
    "encoder": Part(
        "features.encoder.encoder.Encoder",
        name="str",
        revision="str",
        files="[str n]",
        digest="str",
        width="int",
        pooling="str",
        prefix="str",
        pools_prefix="bool",
        lowercase="bool",
        max_length="int",
        batches="bool",
        most_windows="int",
    ),
    # The main model
    "stacking": Part(
        StackedModel,
        base="base_models",
        reranker="reranker",
        corrections="label_corrections",
        thresholds="float[labels]",
        by_name="bool[labels]|null",
        widens="bool",
    ),
    "names_alone": Part(NamesAlone, label_count="int"),
    "base_models": Part(
        BaseModels,
        lambda it: (
            0 < it.candidate_count <= len(it.label_counts)
            and (
                it.parents is None
                or (len(it.parents) and _below(it.parents + 1, 5 * it.parents.size))
            )
        ),
        network="relu_network",
        svm="one_vs_rest_svm|null",
        label_pairs="label_pairs|null",
        label_names="label_names|null",
        label_vectors="float[labels n]|null",
        label_counts="float[labels]",
        candidate_count="int",
        mentions="mention_record|null",
        parents="int[m labels]|null",
        centroids="centroids|null",
    ),
    "mention_record": Part(MentionRecord, precision="float[2 labels]", recall="float[labels]"),
    "relu_network": Part(
        ReluNetwork,
        inputs="quantized[features units]",
        hidden_biases="float[units]",
        outputs="float[units labels]",
        biases="float[labels]",
    ),
    "centroids": Part(Centroids, weights="csr[features labels]", bias="float"),
    "one_vs_rest_svm": Part(
        OneVsRestSVM,
        weights="quantized[features labels]|csr[features labels]",
        biases="float[labels]",
        share="float",
    ),
    "label_pairs": Part(
        LabelPairs,
        lambda it: len(it.counts) == len(it.keys) + 1,
        keys="u64[m]",
        counts="float[n]",
        companions="float[labels]",
        documents="int",
    ),
    "label_names": Part(
        LabelNames,
        lambda it: it.cues.width == 3 * it.precision.shape[1],
        cues="csr[vocabulary n]",
        precision="float[2 labels]",
        recall="float[2 labels]",
    ),
    "reranker": Part(
        Reranker,
        direct="float[inputs]",
        hidden="float[inputs units]",
        hidden_biases="float[units]",
        outputs="float[units]",
        bias="float",
    ),
    "label_corrections": Part(
        LabelCorrections, biases="float[labels]", context_labels="int[n]", weights="float[n labels]"
    ),
    # The papers' learners
    "tuned": Part(
        "learners.scorers.TunedThreshold",
        scorer="tanh_networks|rule_tree|kernel_machine|rough_neighbours",
        thresholds="float[labels]",
    ),
    "threshold_function": Part(
        "learners.scorers.ThresholdFunction", weights="float[labels]", bias="float"
    ),
    "tanh_networks": Part(
        "learners.scorers.TanhNetworks",
        lambda it: len(it.input_weights),
        input_weights="float[networks features units]",
        hidden_bias="float[networks units]",
        output_weights="float[networks labels units]",
        output_bias="float[networks labels]",
        threshold="threshold_function",
    ),
    "rule_tree": Part(
        "learners.scorers.RuleTree",
        lambda it: (
            len(it.votes) == 2 * len(it.parents) + 1
            and _below(it.parents, 2 * np.arange(len(it.parents)) + 1)
        ),
        parents="int[rules]",
        columns="int[rules]",
        signs="int[rules]",
        thresholds="float[rules]",
        votes="float[nodes labels]",
    ),
    "kernel_machine": Part(
        "learners.scorers.KernelMachine",
        vectors="float[features n]|csr[features n]",
        weights="float[n labels]",
        gamma="float",
        degree="int",
        threshold="threshold_function",
    ),
    "hyperplanes": Part(
        "learners.scorers.Hyperplanes",
        weights="float[features labels]|csr[features labels]",
        bias="float[labels]",
    ),
    "rough_neighbours": Part(
        "learners.scorers.RoughNeighbours",
        lambda it: (
            len(it.pair_counts) == it.label_counts.size
            and _below(it.topics, len(it.label_counts))
            and 1 <= it.neighbours <= len(it.topics)
        ),
        vectors="float[features documents]|csr[features documents]",
        labels="csr[documents labels]",
        clusters="int[documents]",
        label_counts="float[clusters labels]",
        pair_counts="csr[n labels]",
        neighbours="int",
        precision="float",
        correlation="float",
    ),
}
NAMES = {part.path: name for name, part in PARTS.items()}


def encode(value: Any, place: str, arrays: Arrays) -> Any:
    """JSON for `value`. Its arrays go to `arrays`, each named by its place in the model."""
    if isinstance(value, np.ndarray):
        # safetensors saves an array that is not contiguous without complaint, and wrongly.
        arrays[place] = np.asarray(value, order="C")
        return {"array": place}
    if name := NAMES.get(_path(type(value))):
        pairs = zip(PARTS[name].keys, value.__match_args__, strict=False)
        stored = {key: encode(getattr(value, at), f"{place}.{key}", arrays) for key, at in pairs}
        return {"part": name, **stored}
    return value


def decode(stored: dict[str, Any], arrays: Arrays, lazily: bool) -> Model:
    """Raises ValueError, or a kindred error, unless everything fits."""
    shared: dict[str, int] = {}

    def build(key: str, value: Any, types: str, sizes: dict[str, int]) -> Any:
        for choice in types.split("|"):
            name, *axes = re.findall(r"\w+", choice)
            if choice.startswith("[") and isinstance(value, list):
                if not all(isinstance(item, JSON_TYPES[name]) for item in value):
                    continue
                built: Any = tuple(value)
            elif name in PARTS and isinstance(value, dict) and value.get("part") == name:
                built = build_part(name, value)
            elif axes and name in ARRAY_TYPES and isinstance(value, dict) and "array" in value:
                built = arrays[value["array"]]
                if not np.issubdtype(built.dtype, ARRAY_TYPES[name]):
                    continue
            elif not axes and isinstance(value, JSON_TYPES.get(name, ())):
                built = value
            else:
                continue
            shape = getattr(built, "shape", None) or (len(built),) if axes else ()
            wanted = [
                int(axis)
                if axis.isdigit()
                else (shared if axis in SHARED_AXES else sizes).setdefault(axis, size)
                for axis, size in zip(axes, shape, strict=False)
            ]
            if len(axes) == len(shape) and wanted == list(shape):
                return built
        raise ValueError(f"its {key} should be {types}")

    def build_part(name: str, value: dict[str, Any]) -> Any:
        part, sizes = PARTS[name], dict[str, int]()
        built = part.kind(
            *(build(key, value[key], types, sizes) for key, types in part.keys.items())
        )
        if name == "model" and shared.get("features", built.width) != built.width:
            raise ValueError("its features and their weights differ in number")
        if not part.valid(built):
            raise ValueError(f"the pieces of its {name} do not fit together")
        if name == "quantized" and not lazily:
            built.check()
        return built

    return build("model", stored, "model", {})

"""What an encoder's files say, in the layouts of sentence-transformers and of ONNX exports."""

import json
import re
from collections.abc import Collection
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

from textcat.errors import TextcatError
from textcat.features.encoder.graph import IN_GRAPH, POOLINGS, Graph

MODULES = "modules.json"
POOLING = "1_Pooling/config.json"
SENTENCE_CONFIG = "sentence_bert_config.json"
PROMPTS = "config_sentence_transformers.json"
TOKENIZER_CONFIG = "tokenizer_config.json"
MODEL_CONFIG = "config.json"
CARD = "README.md"
SETTINGS_FILES = (MODULES, POOLING, SENTENCE_CONFIG, PROMPTS, TOKENIZER_CONFIG, MODEL_CONFIG, CARD)
GRAPH_FOLDERS = (".", "onnx")

# Attention costs the square of a window's length, so a longer limit is not taken up.
LONGEST_WINDOW = 512
REDUCED_PRECISION = re.compile(r"quant|int8|q\d|bnb|fp?16|_o4", re.IGNORECASE)
PROMPT_NAMES = ("classification", "document", "passage")
# The E5 family needs a prefix that only its model cards state. "query: " is the one for features.
E5_NAME = re.compile(r"(?i)(?<![a-z\d])e5[-_](small|base|large)(?!.*instruct)")
E5_RULE = b'should start with "query: " or "passage: "'
POOLING_ALIASES = {
    "cls_token": "cls",
    "mean_tokens": "mean",
    "max_tokens": "max",
    "weightedmean_tokens": "weightedmean",
    # These differ from the mean only in length.
    "mean_sqrt_len_tokens": "mean",
}
KNOWN_MODULES = ("Transformer", "Pooling", "Normalize")


def vector_files(listing: Collection[str], name: str) -> tuple[str, ...]:
    """The tokenizer, the graph of the fullest precision, and any weights kept beside it."""
    paths = [PurePosixPath(file) for file in listing if file.endswith(".onnx")]
    graphs = [path for path in paths if str(path.parent) in GRAPH_FOLDERS]
    if not graphs:
        raise TextcatError(
            f"the encoder {name} has no ONNX file, such as onnx/model.onnx; "
            "name an ONNX export of it, like Xenova/all-MiniLM-L6-v2"
        )
    graph = min(graphs, key=_graph_rank)
    tokenizers = ("tokenizer.json", str(graph.with_name("tokenizer.json")))
    tokenizer = next((file for file in tokenizers if file in listing), None)
    if tokenizer is None:
        raise TextcatError(
            f"the encoder {name} has no tokenizer.json; export it with its tokenizer"
        )
    weights = [file for file in listing if re.match(rf"{re.escape(str(graph))}[._]data", file)]
    return (tokenizer, str(graph), *sorted(weights))


def _graph_rank(path: PurePosixPath) -> tuple[bool, bool, int, str]:
    reduced = bool(REDUCED_PRECISION.search(path.name))
    return reduced, path.name != "model.onnx", len(path.name), str(path)


def pooling(folder: Path, graph: Graph, name: str) -> tuple[str, bool]:
    """How a window's tokens become one vector, and whether the prefix's are among them."""
    config = _read(folder / POOLING)
    obstacle = _foreign_module(folder, bool(config))
    modes = _pooling_modes(config) if config else ["mean"]
    if len(modes) != 1 or modes[0] not in POOLINGS:
        obstacle = f"the pooling '{' + '.join(modes)}'"
    if graph.pools and (obstacle or not config or not graph.token_output):
        return IN_GRAPH, True
    if obstacle:
        raise TextcatError(
            f"the encoder {name} needs {obstacle}, which its ONNX file leaves out; "
            "export it with a sentence_embedding output, or choose another encoder"
        )
    return modes[0], bool(config.get("include_prompt", True))


def _foreign_module(folder: Path, has_pooling: bool) -> str | None:
    for module in _read(folder / MODULES, list):
        kind = str(module.get("type") if isinstance(module, dict) else module).rpartition(".")[2]
        if kind not in KNOWN_MODULES:
            return f"a {kind} module"
        if kind == "Pooling" and not has_pooling:
            return f"the pooling of a missing {POOLING}"
    return None


def _pooling_modes(config: dict[str, Any]) -> list[str]:
    """Newer files name the modes; older ones have a flag for each."""
    flags = [key for key, on in config.items() if key.startswith("pooling_mode_") and on]
    modes = config.get("pooling_mode") or [flag.removeprefix("pooling_mode_") for flag in flags]
    names = map(str, modes if isinstance(modes, list) else [modes])
    return [POOLING_ALIASES.get(name, name) for name in names]


def prefix(folder: Path, name: str) -> str:
    config = _read(folder / PROMPTS)
    prompts = config.get("prompts") or {}
    if not isinstance(prompts, dict) or not all(isinstance(p, str) for p in prompts.values()):
        raise _damaged(folder / PROMPTS, "its prompts are not named texts")
    by_use = {use.lower(): prompt for use, prompt in prompts.items()}
    uses = (str(config.get("default_prompt_name")).lower(), *PROMPT_NAMES)
    stated = next((by_use[use] for use in uses if by_use.get(use)), "")
    names = (PurePath(name).name, str(_read(folder / MODEL_CONFIG).get("_name_or_path")))
    card = (folder / CARD).read_bytes() if (folder / CARD).is_file() else b""
    is_e5 = any(map(E5_NAME.search, names)) or E5_RULE in card
    return stated or ("query: " if is_e5 else "")


def lowercases(folder: Path) -> bool:
    return bool(_read(folder / SENTENCE_CONFIG).get("do_lower_case"))


def max_length(folder: Path, tokenizer: str) -> int:
    """The length that the encoder states for sentences, or else its tokenizer's least limit."""
    limits = [_read(folder / SENTENCE_CONFIG).get("max_seq_length")]
    if not limits[0]:
        truncation = _read(folder / tokenizer).get("truncation")
        limits.append(truncation.get("max_length") if isinstance(truncation, dict) else None)
        limits.append(_read(folder / TOKENIZER_CONFIG).get("model_max_length"))
    limits.append(_read(folder / MODEL_CONFIG).get("max_position_embeddings"))
    return min([LONGEST_WINDOW, *(n for n in limits if isinstance(n, int) and n > 0)])


def _read(path: Path, kind: type = dict) -> Any:
    """A JSON file's content; empty if there is no such file."""
    if not path.is_file():
        return kind()
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise _damaged(path, str(error)) from error
    if not isinstance(content, kind):
        raise _damaged(path, f"it does not hold a {kind.__name__}")
    return content


def _damaged(path: Path, reason: str) -> TextcatError:
    return TextcatError(f"cannot read {path} ({reason}); restore it")

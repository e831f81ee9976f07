"""Multi-label text categorization with BP-MLL networks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from textcat.errors import TextcatError
from textcat.installation import __version__

if TYPE_CHECKING:
    from textcat.categorizer import Categorizer
    from textcat.corpus.options import ReadOptions
    from textcat.corpus.read import read_corpus
    from textcat.text_classifier import TextClassifier

__all__ = [
    "Categorizer",
    "ReadOptions",
    "TextClassifier",
    "TextcatError",
    "__version__",
    "read_corpus",
]

# Imported when first used, so that the command starts without NumPy.
_HOMES = {
    "Categorizer": "textcat.categorizer",
    "ReadOptions": "textcat.corpus.options",
    "TextClassifier": "textcat.text_classifier",
    "read_corpus": "textcat.corpus.read",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'textcat' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)

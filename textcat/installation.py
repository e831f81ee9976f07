"""What came with this installation: its version, bundled data and optional extras."""

from importlib.util import find_spec
from pathlib import Path

from textcat.errors import TextcatError

__version__ = "0.1.0"


def bundled(name: str) -> Path:
    """A path under corpora/ or stoplists/: inside the package in a wheel, beside it in a clone."""
    package = Path(__file__).parent
    return package / name if (package / name).exists() else package.parent / name


def require_extra(extra: str, *modules: str) -> None:
    for module in modules:
        if find_spec(module) is None:
            raise TextcatError(
                f"this needs the '{extra}' extra ({module} is missing); "
                f"in a clone of textcat, run: pip install '.[{extra}]'"
            )

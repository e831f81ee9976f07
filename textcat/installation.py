"""What came with this installation: its version, bundled data and optional extras."""

from importlib.util import find_spec
from pathlib import Path

from textcat.errors import TextcatError

__version__ = "0.3.0"


def bundled(name: str) -> Path:
    """A path under corpora/ or stoplists/: inside the package in a wheel, beside it in a clone."""
    package = Path(__file__).parent
    return package / name if (package / name).exists() else package.parent / name


def require_extra(extra: str, *modules: str) -> None:
    """Each module has its package's name."""
    if not all(map(find_spec, modules)):
        raise TextcatError(
            f"this needs the '{extra}' extra; run `pip install '.[{extra}]'` in a clone of "
            f"textcat, or `pip install {' '.join(modules)}` anywhere"
        )

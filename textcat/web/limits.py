"""How much one request to `serve` may cost. docs/serving.md states these."""

from starlette.exceptions import HTTPException

from textcat.corpus.extract.limits import MB
from textcat.web.schema import Options

MAX_UPLOAD = 32 * MB
MAX_TEXTS = 10_000
MAX_EXPLAINED = 32
MAX_HIGHLIGHTED = 200_000  # characters of one text
MAX_TOPICS = 1_000_000


def check_work(texts: int, labels: int, options: Options) -> None:
    most, verb = (MAX_EXPLAINED, "explain") if options.explains else (MAX_TEXTS, "classify")
    if texts > most:
        raise HTTPException(
            413, f"one request may {verb} {most:,} texts, and this has {texts:,}; split it"
        )
    # A low enough threshold assigns every label.
    assigned = options.min_labels if options.threshold is None else options.max_labels or labels
    if texts * min(max(options.top, assigned or 0), labels) > MAX_TOPICS:
        raise HTTPException(
            413,
            f"the answer could list over {MAX_TOPICS:,} topics; "
            "send fewer texts, lower top, or set max_labels",
        )

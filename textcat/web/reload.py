"""Keeping up with a model file that may be replaced while it is served."""

import gc
import signal
import threading
import time
from collections.abc import Callable
from pathlib import Path

from textcat.categorizer import Categorizer
from textcat.errors import ModelError, TextcatError
from textcat.jobs.destination import file_version

POLL_SECONDS = 0.25
# A file that cannot be opened, or whose encoder cannot, may come right without changing.
RETRY_POLLS = 120


class WatchedModelFile:
    """The file is read whole and closed, never mapped, so any system lets it be replaced."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._tried: tuple[int, ...] | None = None
        self._asked = False

    def load(self) -> Categorizer:
        self._tried = self._version()  # first, so that a change during the load is seen
        categorizer = Categorizer.load(self.path)
        if not categorizer.reads_text:
            raise ModelError(
                f"{self.path} reads numeric rows, not text; apply it with `textcat label`"
            )
        return categorizer

    def watch(self, take_up: Callable[[Categorizer], None], refuse: Callable[[str], None]) -> None:
        """Load the file again whenever it has changed, or on SIGHUP. The callbacks run on another
        thread; `take_up` may raise to refuse a model.
        """
        if hasattr(signal, "SIGHUP"):
            signal.signal(signal.SIGHUP, lambda *_: setattr(self, "_asked", True))
        threading.Thread(target=self._poll, args=(take_up, refuse), daemon=True).start()

    def _poll(self, take_up: Callable[[Categorizer], None], refuse: Callable[[str], None]) -> None:
        seen, problem, waited = self._tried, None, 0
        while True:
            time.sleep(POLL_SECONDS)
            before, seen, waited = seen, self._version(), waited + 1
            is_news = seen != self._tried or self._asked
            # A file that still changes is being copied into.
            if seen != before or not (is_news or (problem and waited >= RETRY_POLLS)):
                continue
            self._asked, problem, waited = False, None, 0
            try:
                take_up(self.load())
            except Exception as error:  # whatever is wrong with the new model, the old one works
                known = isinstance(error, TextcatError)
                problem = str(error) if known else f"cannot load {self.path}: {error!r}"
                if is_news:
                    refuse(problem)
            # Reference cycles hold an old model's arrays, and serving seldom sets off a collection.
            gc.collect()

    def _version(self) -> tuple[int, ...] | None:
        try:
            about = self.path.stat()
        except OSError:
            return None
        return about.st_ino, *file_version(about)

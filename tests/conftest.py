import ctypes
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import psutil
import pytest
from hypothesis import HealthCheck, settings

from textcat.installation import bundled

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

# Tests neither read nor fill the user's cache of vectors.
os.environ["TEXTCAT_VECTORS"] = "none"

WINDOWS = sys.platform == "win32"
# On Windows the script is a launcher, and a test could not pause or signal the Python behind it.
SCRIPT = str(Path(sys.executable).with_name("textcat"))
COMMAND = [sys.executable, "-P", "-m", "textcat"] if WINDOWS else [SCRIPT]

if WINDOWS and hasattr(ctypes.windll.ntdll, "wine_get_version"):
    # Wine 8 ends a process that calls this, and shutil.copytree can do without it.
    vars(import_module("_winapi")).pop("CopyFile2", None)


def pytest_configure(config):
    config.addinivalue_line("markers", "posix(what): needs something that Windows lacks")


def pytest_runtest_setup(item):
    if WINDOWS and (mark := item.get_closest_marker("posix")):
        pytest.skip(f"Windows has no {mark.args[0]}")


def run_textcat(*words, status=0, **options):
    """Run the real command and check its exit status. Options go to subprocess.run."""
    done = subprocess.run(
        [*COMMAND, *map(str, words)], capture_output=True, encoding="utf-8", **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    return done


class Interruptible(psutil.Popen):
    """A process with a terminal's process group, or a Windows console, to itself."""

    PRESS = (
        "import ctypes, sys; kernel = ctypes.windll.kernel32; kernel.FreeConsole();"
        "assert kernel.AttachConsole(int(sys.argv[1])); kernel.SetConsoleCtrlHandler(None, True);"
        "assert kernel.GenerateConsoleCtrlEvent(0, 0)"
    )

    def __init__(self, words, **options):
        if WINDOWS:
            options["creationflags"] = subprocess.CREATE_NO_WINDOW
        super().__init__(list(map(str, words)), start_new_session=not WINDOWS, **options)

    def press_ctrl_c(self):
        if WINDOWS:
            subprocess.run([sys.executable, "-c", self.PRESS, str(self.pid)], check=True)
        else:
            os.killpg(self.pid, signal.SIGINT)


@pytest.fixture(scope="session")
def interruptible():
    return Interruptible


@pytest.fixture(scope="session")
def wait_for_the_end():
    """Of a psutil.Process, which need not be a child."""

    def wait(process):
        deadline = time.monotonic() + 30
        with suppress(psutil.NoSuchProcess):
            while process.is_running() and (
                process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
            ):
                assert time.monotonic() < deadline, f"{process.cmdline()} is still running"
                time.sleep(0.01)

    return wait


@pytest.fixture(scope="session")
def command():
    """The words that start the command."""
    return COMMAND


@pytest.fixture(scope="session")
def textcat():
    return run_textcat


@pytest.fixture(scope="session")
def sample():
    """The bundled Reuters-style corpus."""
    return bundled("corpora/sample")


@pytest.fixture(scope="session")
def stories():
    """A folder of plain-text stories."""
    return bundled("corpora/stories")


@pytest.fixture(scope="session")
def sample_model(sample, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "sample.textcat"
    run_textcat("train", sample, "-m", path)
    return path


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora."""
    if not os.environ.get("TEXTCAT_TEST_DATA"):
        pytest.skip("TEXTCAT_TEST_DATA does not name the folder of real corpora")
    return Path(os.environ["TEXTCAT_TEST_DATA"]).resolve()

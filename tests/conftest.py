import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from textcat.installation import bundled

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

WINDOWS = sys.platform == "win32"
# On Windows the script is a launcher, and a test could not pause or signal the Python behind it.
SCRIPT = str(Path(sys.executable).with_name("textcat"))
COMMAND = [sys.executable, "-P", "-m", "textcat"] if WINDOWS else [SCRIPT]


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

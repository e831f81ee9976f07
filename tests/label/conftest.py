import json
import subprocess
import time

import pytest

from textcat import Categorizer
from textcat.jobs.label.job import LabelJob, LabelRequest


@pytest.fixture(scope="session")
def model(sample_model):
    return Categorizer.load(sample_model)


@pytest.fixture(scope="session")
def texts(stories):
    return [path.read_text() for path in sorted(stories.rglob("*.txt"))]


@pytest.fixture(scope="session")
def label(model):
    """Label in this process. Returns the rows of a JSON Lines output, else the job."""

    def run(*inputs, to, **options):
        job = LabelJob(model, LabelRequest(inputs, to, jobs=1, **options))
        job.run()
        return list(map(json.loads, to.read_bytes().splitlines())) if to.suffix == ".jsonl" else job

    return run


@pytest.fixture(scope="session")
def big_table(texts, tmp_path_factory):
    path = tmp_path_factory.mktemp("big") / "big.jsonl"
    rows = ({"id": f"r{n}", "text": texts[n % len(texts)][n % 97 :][:200]} for n in range(20_000))
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture
def midway(command, interruptible, sample_model):
    """Start the command, and return it frozen with part of its output written."""
    started = []

    def start(source, out, *words):
        words = [*command, "label", source, "-m", sample_model, "-o", out, *words]
        run = interruptible(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        started.append(run)
        journal = out.with_name(out.name + ".textcat-journal")
        while not journal.exists() or journal.read_bytes().count(b"\n") < 3:
            assert run.poll() is None, run.communicate()
            time.sleep(0.002)
        run.suspend()
        return run

    yield start
    for run in started:
        if run.poll() is None:
            run.kill()
        run.communicate()

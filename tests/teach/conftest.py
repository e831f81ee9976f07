import json
import random
import re
import subprocess
import time
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import pytest

from tests.web.conftest import browser, page  # noqa: F401

WORDS = {
    "billing": "invoice charge payment card receipt price",
    "delivery": "parcel courier tracking late address shipped",
    "login": "password locked reset username signin code",
    "gifts": "voucher present wrapping birthday ribbon coupon",
}
FILLER = "hello please thanks today again really need help about order team soon still"


@pytest.fixture
def inbox(tmp_path):
    """400 messages, and a file of all their topics but the last. `truth` has each text's topic."""
    chance, truth = random.Random(0), {}
    for topic in [*WORDS] * 100:
        words = chance.sample(WORDS[topic].split(), 3) + chance.sample(FILLER.split(), 5)
        truth[" ".join(chance.sample(words, len(words)))] = topic
    lines = [f"m{number},{text}" for number, text in enumerate(truth)]
    (tmp_path / "inbox.csv").write_text("\n".join(["id,text", *lines]))
    (tmp_path / "topics.txt").write_text("\n".join(list(WORDS)[:-1]))

    def answered(count, asked="random", name="answers.jsonl"):
        rows = (
            {"text": text, "labels": [truth[text]], "asked": asked} for text in [*truth][:count]
        )
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows))

    return SimpleNamespace(folder=tmp_path, truth=truth, answered=answered)


class Running:
    def __init__(self, process):
        self.process, self.log = process, ""
        while "http://" not in self.log:
            line = process.stdout.readline()
            assert line, self.log
            self.log += line
        self.link, self.url, self.port, token = re.search(
            r"((http://\S+:(\d+))/\?token=(\S+))", self.log
        ).groups()
        headers = {"authorization": f"Bearer {token}"}
        self.client = httpx.Client(base_url=self.url, headers=headers, trust_env=False, timeout=90)

    def post(self, path, **body):
        response = self.client.post(path, json={"browser": "one"} | body)
        assert response.status_code == 200, response.text
        return response.json()

    def until(self, condition):
        deadline = time.monotonic() + 120
        while not condition(status := self.post("/status")):
            assert time.monotonic() < deadline and not status["problem"], status
            time.sleep(0.05)
        return status

    def kill(self):
        self.client.close()
        if self.process.poll() is None:
            self.process.kill()
        self.process.wait()


@pytest.fixture
def teach(interruptible, command, tmp_path):
    """Start the command in the test's folder."""
    with ExitStack() as stack:

        def start(*words, port=0, **options):
            words = [*command, "teach", *(words or ["inbox.csv", "--topics", "topics.txt"])]
            options |= {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
            process = interruptible([*words, "--port", port], cwd=tmp_path, **options)
            stack.enter_context(process)
            stack.callback(lambda: process.poll() is None and process.kill())
            stack.callback((running := Running(process)).kill)
            return running

        yield start

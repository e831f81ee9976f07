import json
import random
import re
import shutil
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import sync_playwright

WORDS = {
    "<script>window.hacked=1</script>": "alpha bravo charlie delta echo",
    '"><img src=x onerror=hacked=1>': "foxtrot golf hotel india juliet",
    "قمح": "قمح حصاد مزرعة حبوب طحين",
    "石油": "石油 原油 油价 炼油 管道",
}
MARKUP = "</script><script>window.hacked=1</script><img src=x onerror=hacked=1> &amp; {{ 7*7 }}"


@contextmanager
def running(start, command, model, *options):
    """`log` is filled with all that the server printed, once it has stopped."""
    words = [*command, "serve", "-m", model, "--port", "0", *options]
    with start(
        words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    ) as process:
        try:
            line = process.stdout.readline()
            assert "http://" in line, line + process.stdout.read()
            url = re.search(r"http://\S+", line)[0]
            # httpx may close a spare connection just as another thread takes it, so keep them all.
            limits = httpx.Limits(keepalive_expiry=None)
            with httpx.Client(base_url=url, trust_env=False, timeout=60, limits=limits) as client:
                server = SimpleNamespace(url=url, client=client, process=process, log=None)
                yield server
        finally:
            process.press_ctrl_c()
            rest = process.communicate(timeout=60)[0]
        server.log = line + rest


@pytest.fixture(scope="session")
def serving(interruptible, command):
    return lambda model, *options: running(interruptible, command, model, *options)


@pytest.fixture(scope="session")
def server(serving, sample_model):
    with serving(sample_model) as started:
        yield started
    assert len(started.log.splitlines()) == 1, started.log


@pytest.fixture(scope="session")
def odd(textcat, tmp_path_factory):
    """A model whose labels hold markup and other scripts, and a test table that it gets wrong."""
    folder, chance = tmp_path_factory.mktemp("odd"), random.Random(0)

    def write(name, count, labels):
        rows = [
            {
                "id": f"<b>{label}{number}",
                "text": f"{' '.join(chance.choices(words.split(), k=8))} {MARKUP}",
                "labels": [label],
            }
            for number in range(count)
            for label, words in zip(labels, WORDS.values(), strict=True)
        ]
        (folder / name).write_text("\n".join(map(json.dumps, rows)))
        return folder / name

    labels = list(WORDS)
    textcat("train", write("train.jsonl", 20, labels), "-m", folder / "odd.textcat")
    swapped = write("test.jsonl", 3, [labels[1], labels[0], *labels[2:]])
    return SimpleNamespace(
        model=folder / "odd.textcat", swapped=swapped, labels=labels, markup=MARKUP
    )


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: while it lives, `asyncio.run` fails."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("there is no chromium on PATH")
    flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def page(browser):
    """Its `requested` lists what it fetched. A script error or a policy breach fails the test."""
    page, problems = browser.new_page(), []
    page.set_default_timeout(15_000)
    page.requested = []
    page.on("request", lambda request: page.requested.append(request.url))
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("console", lambda line: "Content Security" in line.text and problems.append(line.text))
    yield page
    page.close()
    assert not problems

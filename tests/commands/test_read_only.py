import json
import os
import random
import shutil
from pathlib import Path

import pytest

import textcat as package
from textcat.installation import bundled


def write_corpus(path):
    """With enough labels that the compiled loops use vector instructions."""
    choose = random.Random(0).sample
    topics = ["grain", *(f"topic{a}{b}" for a in "abcdefgh" for b in "abcdefgh")]
    rows = [choose(topics, 2) for _ in range(400)]
    texts = (" ".join(labels + choose(topics, 1)) for labels in rows)
    lines = (json.dumps({"text": t, "labels": some}) for t, some in zip(texts, rows, strict=True))
    path.write_text("\n".join(lines))
    return path


@pytest.mark.posix("cache folder that HOME decides")
def test_with_no_place_to_cache_compiled_code_training_gives_the_same_model(textcat, tmp_path):
    corpus = write_corpus(tmp_path / "corpus.jsonl")
    # A file stands wherever a cache folder would go: unlike permissions, that stops root too.
    copy, home = tmp_path / "site/textcat", tmp_path / "home"
    shutil.copytree(Path(package.__file__).parent, copy, ignore=lambda *_: ["__pycache__"])
    for module in list(copy.rglob("*.py")):
        module.with_name("__pycache__").touch()
    shutil.copytree(bundled("stoplists"), copy / "stoplists", dirs_exist_ok=True)
    home.touch()
    env = {name: value for name, value in os.environ.items() if "CACHE" not in name}
    env |= {"HOME": str(home), "PYTHONPATH": str(copy.parent)}
    done = textcat("train", corpus, "--preset", "fast", cwd=tmp_path, env=env)
    assert done.stderr.count("Compiling") == 1 and "Warning" not in done.stderr
    assert not list(tmp_path.rglob("*.nbi"))
    for _ in range(2):  # the first run may have to fill the cache
        cached = textcat("train", corpus, "--preset", "fast", "-m", tmp_path / "cached")
    assert "Compiling" not in cached.stderr
    assert (tmp_path / "cached").read_bytes() == (tmp_path / "model.textcat").read_bytes()
    done = textcat("classify", "-", input="grain", cwd=tmp_path, env=env)
    assert "* grain" in done.stdout and not done.stderr

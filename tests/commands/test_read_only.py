import os
import shutil
from pathlib import Path

import textcat as package
from textcat.installation import bundled


def test_training_needs_no_place_to_cache_compiled_code(textcat, sample, tmp_path):
    # A file stands wherever a cache folder would go: unlike permissions, that stops root too.
    copy, home = tmp_path / "site/textcat", tmp_path / "home"
    shutil.copytree(Path(package.__file__).parent, copy, ignore=lambda *_: ["__pycache__"])
    for module in list(copy.rglob("*.py")):
        module.with_name("__pycache__").touch()
    shutil.copytree(bundled("stoplists"), copy / "stoplists", dirs_exist_ok=True)
    home.touch()
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "PYTHONPATH": str(copy.parent)}
    done = textcat("train", sample, "--preset", "fast", cwd=tmp_path, env=env)
    assert done.stderr.count("Compiling") == 1 and "Warning" not in done.stderr
    assert not list(tmp_path.rglob("*.nbi"))
    # Code that has just been compiled must round exactly as code from the cache does.
    for _ in range(2):
        cached = textcat("train", sample, "--preset", "fast", "-m", tmp_path / "cached")
    assert "Compiling" not in cached.stderr
    assert (tmp_path / "cached").read_bytes() == (tmp_path / "model.textcat").read_bytes()
    done = textcat("classify", "-", input="Wheat and corn exports rose", cwd=tmp_path, env=env)
    assert "grain" in done.stdout and not done.stderr

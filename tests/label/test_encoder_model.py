"""Labelling with a model that has a pretrained encoder."""

import runpy
import shutil
from pathlib import Path

import pytest

from textcat import Categorizer
from textcat.jobs.label.job import LabelJob, LabelRequest

write_folder = runpy.run_path(Path(__file__).parents[1] / "encoder/conftest.py")["write_folder"]


@pytest.fixture
def trained(textcat, sample, tmp_path):
    encoder, model = write_folder(tmp_path / "encoder"), tmp_path / "model.textcat"
    textcat("train", sample, "--preset", "fast", "--encoder", encoder, "-m", model)
    return model


def test_small_jobs_are_shared_out(trained, textcat, tmp_path):
    model, table, folder = Categorizer.load(trained), tmp_path / "a.csv", tmp_path / "files"
    size = model.model.batch_size
    texts = [f"the fox {n}" for n in range(size + 1)]
    table.write_text("\n".join(["text", *texts]))
    folder.mkdir()
    for number, text in enumerate(texts):
        (folder / f"{number}.txt").write_text(text)
    counts = []
    job = LabelJob(model, LabelRequest([table, folder], tmp_path / "one.jsonl", jobs=1))
    job.run(lambda activity, done, total: counts.append(done))
    assert counts[:4] == [size, size + 1, 2 * size + 1, 2 * size + 2]
    textcat("label", table, folder, "-m", trained, "-o", tmp_path / "two.jsonl", "-j2", timeout=60)
    assert (tmp_path / "two.jsonl").read_bytes() == (tmp_path / "one.jsonl").read_bytes()


def test_a_missing_encoder_is_found_before_anything_is_written(trained, textcat, stories, tmp_path):
    shutil.rmtree(tmp_path / "encoder")
    done = textcat("label", stories, "-m", trained, "-o", tmp_path / "out.csv", status=1)
    assert str(tmp_path / "encoder") in done.stderr
    assert not list(tmp_path.glob("out*"))

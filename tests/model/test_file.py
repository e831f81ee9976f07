import json
import random
import re

import pytest
from safetensors.numpy import load_file

from textcat import Categorizer, TextcatError


@pytest.fixture
def saved(sample_model):
    return sample_model.read_bytes()


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "bad.textcat"
        path.unlink(missing_ok=True)
        path.write_bytes(content)
        return Categorizer.load(path)

    return load


def header_end(content):
    return 8 + int.from_bytes(content[:8], "little")


def test_a_saved_model_answers_as_before(categorizer, texts, tmp_path):
    categorizer.save(tmp_path / "first")
    loaded = Categorizer.load(tmp_path / "first")
    answers = (model.classify(texts, precision=0.8) for model in (categorizer, loaded))
    for before, after in zip(*answers, strict=True):
        assert (after.status, after.labels) == (before.status, before.labels)
        assert after.topics == [pytest.approx(topic, abs=1e-5) for topic in before.topics]
    loaded.save(tmp_path / "second")
    assert (tmp_path / "second").read_bytes() == (tmp_path / "first").read_bytes()
    assert load_file(tmp_path / "first")


def test_a_loaded_model_outlives_a_copy_over_its_file(default, load, saved, texts, tmp_path):
    loaded = load(saved)
    (tmp_path / "bad.textcat").write_bytes(bytes(len(saved)))
    assert loaded.classify(texts) == default.classify(texts)


def test_damaged_weights_are_refused_by_name(textcat, load, saved, stories, tmp_path):
    header = json.loads(saved[8 : header_end(saved)])
    first, last = header["model.scorer.base.network.inputs.codes"]["data_offsets"]
    # Not the last row, which even a lazy load tries out.
    start, size = header_end(saved) + first, (last - first) * 9 // 10
    with pytest.raises(TextcatError, match=r"bad\.textcat is damaged"):
        load(saved[:start] + bytes(size) + saved[start + size :])
    done = textcat("classify", stories / "oil.txt", "-m", tmp_path / "bad.textcat", status=1)
    assert "bad.textcat is damaged" in done.stderr and not done.stdout


def test_the_file_holds_no_training_text(saved, corpus):
    words = {word for text in corpus.texts for word in re.findall("[a-z]{8,}", text)}
    # The file's own field names are English words too.
    assert len(words & set(re.findall("[a-z]{8,}", saved.decode("latin-1")))) < len(words) / 50
    for text in corpus.texts:
        for encoding in ("utf-8", "utf-32-le"):
            assert text[-30:].encode(encoding) not in saved


def test_a_truncated_model_is_refused(load, saved):
    for size in (0, 5, 40, header_end(saved) - 1, header_end(saved), len(saved) - 1):
        with pytest.raises(TextcatError, match=r"bad\.textcat"):
            load(saved[:size])


def test_a_flipped_bit_is_always_refused_or_harmless(load, saved, corpus, default):
    rng, texts = random.Random(0), corpus.texts[:20]
    expected, refused = default.classify(texts), 0
    for place in rng.sample(range(header_end(saved)), 150) + rng.sample(range(len(saved)), 50):
        damaged = bytearray(saved)
        damaged[place] ^= 1 << rng.randrange(8)
        try:
            assert load(damaged).classify(texts) == expected
        except TextcatError:
            refused += 1
    assert refused > 100


def test_false_sizes_are_refused(load, saved):
    header, arrays = saved[8 : header_end(saved)], saved[header_end(saved) :]
    for field in (rb'("shape":\[)\d+', rb'("data_offsets":\[\d+,)\d+', rb'("data_offsets":\[)\d+'):
        for size in (b"999999999999999", b"7777"):
            false = re.sub(field, rb"\g<1>" + size, header, count=1)
            with pytest.raises(TextcatError, match="damaged"):
                load(len(false).to_bytes(8, "little") + false + arrays)
    with pytest.raises(TextcatError, match="damaged"):
        load(b"\xff" * 8 + saved[8:])


def test_a_newer_model_asks_for_an_upgrade(load, saved):
    with pytest.raises(TextcatError, match=r"newer.*upgrade"):
        load(re.sub(rb'(\\"format\\":)\d', rb"\g<1>9", saved, count=1))


def test_saving_never_replaces_another_kind_of_file(default, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(TextcatError, match="not a textcat model"):
        default.save(tmp_path / "notes.txt")
    assert (tmp_path / "notes.txt").read_text() == "mine"

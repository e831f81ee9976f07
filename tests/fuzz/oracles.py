"""What must hold of any file that is read as a corpus."""

from pathlib import Path

from textcat import ReadOptions, read_corpus
from textcat.errors import CorpusError


def saved(name, data):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data)
    return path


def read(path, **options):
    """The corpus, or None if it is refused in one line that names the file."""
    try:
        corpus = read_corpus(path, options=ReadOptions(**options))
    except CorpusError as error:
        assert path.stem in str(error), f"no file is named: {error}"
        assert len(str(error).splitlines()) == 1, f"several lines: {error}"
        return None
    rows = len(corpus.texts) if corpus.matrix is None else corpus.matrix.shape[0]
    assert 0 < len(corpus.ids) == len(corpus.labels) == rows <= corpus.documents_read
    assert {name for names in corpus.labels for name in names} <= set(corpus.label_names)
    assert all(name.strip() for name in corpus.label_names)
    for strings in (corpus.ids, corpus.texts, corpus.label_names, corpus.feature_names):
        "".join(strings).encode()  # no undecoded bytes
    return corpus


def texts_from(data):
    """Any characters, after enough plain words to leave no doubt that they are texts."""
    pieces = data.decode(errors="ignore").split("~")[:20]
    return [f"story {n} is about café prices {piece}".strip() for n, piece in enumerate(pieces)]

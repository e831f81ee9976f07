import pytest

from textcat.corpus.options import ReadOptions
from textcat.corpus.read import read_corpus


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def documents():
    """Read a corpus as (text, sorted labels) pairs."""

    def documents(*paths, **options):
        corpus = read_corpus(*paths, options=ReadOptions(**options))
        return list(zip(corpus.texts, map(sorted, corpus.labels), strict=True))

    return documents

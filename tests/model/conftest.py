import pytest

from textcat import Categorizer, read_corpus


@pytest.fixture(scope="session")
def corpus(sample):
    return read_corpus(sample)


@pytest.fixture(scope="session")
def texts(corpus):
    return list(corpus.test_part().texts)


@pytest.fixture(scope="session")
def default(sample_model):
    return Categorizer.load(sample_model)


@pytest.fixture(scope="session", params=["default", "fast", "paper"])
def categorizer(request, corpus):
    training = corpus.training_part()
    return Categorizer.train(training.texts, training.labels, preset=request.param)

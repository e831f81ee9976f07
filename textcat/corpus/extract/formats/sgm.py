"""Reuters SGML: a document for each story."""

from textcat.corpus.extract.extracted import Extracted, failed
from textcat.corpus.sgml import parse_stories
from textcat.errors import CorpusError


def read(data: bytes) -> list[Extracted]:
    documents = []
    try:
        for story in parse_stories(data, "the file"):
            documents.append(Extracted(story.text, part=story.id))
    except CorpusError as error:
        documents.append(failed(str(error)))
    return documents

"""Choosing a vectorizer from a corpus's own statistics."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from textcat.corpus.wording import printable_name
from textcat.errors import CorpusError
from textcat.features.codes import code_keys, telling_codes
from textcat.features.keys import distinct_pairs, run_starts
from textcat.features.lexicon import STOPPED, Lexicon, best_stemmer
from textcat.features.names import NameTerms, name_cues, name_terms
from textcat.features.rarity import WordRarity, word_slots
from textcat.features.rows import Rows
from textcat.features.sample import Sample
from textcat.features.stoplists import harmless, read_stoplist
from textcat.features.tokens import NUMBER, PassageBatch, Tokens
from textcat.features.vectorizer import WORDS, FeatureConfig, Vectorizer, feature_keys, occurrences

# English is about half SMART words; other languages in the Latin script stay under a third.
ENGLISH_SHARE = 0.35
# After this many tokens, a new word is seldom a form of a known one, and not worth stemming.
WELL_COVERED = 500_000
MOST_FEATURES = 200_000
# From this many documents on, a feature of just one is dropped: it could give away a name. Those
# features were worth 1 to 2.5 points of micro-F1 at 200 documents, and a mean of 0.2 at 1,000.
SMALL_CORPUS = 1000
# They are also all that there is to go on where labels have under this many documents on average.
FEW_EXAMPLES = 3
SHORTEST_GRAM = 3
LONG_DOCUMENT = 50  # tokens, on average


@dataclass(frozen=True)
class FeatureSettings:
    stoplist: str = "auto"  # or smart, none, or a file's path
    weighting: str = "tfidf"  # or counts
    # While both of these are None, the words of label names are kept too.
    min_df: int | None = None
    keep_top: float | None = None  # a share below 1, else a count; None: `most_features`
    least_features: int = 1
    most_features: int = 25_000  # and one more for each document
    unit_length: bool = True
    symbols: bool = True
    stems: bool = True
    codes: bool = True  # keep the numbers and codes that tell a label
    idf_power: float = 0.7
    pairs: float = 0.4
    lead: float = 0.5  # for long documents
    lead_length: int = 40
    grams: float = 0.7  # for short ones
    longest_gram: int = SHORTEST_GRAM
    encoder: str | None = None  # a name on the Hugging Face Hub, or a folder
    encoder_weight: float = 1.0
    label_descriptions: dict[str, str] = field(default_factory=dict)


class TextFit(NamedTuple):
    vectorizer: Vectorizer
    cues: Rows  # see `name_cues`
    stoplist: str  # the one that was used
    stemmer: str | None


def fit_vectorizer(
    texts: Sequence[str],
    targets: Rows,
    names: Sequence[str],
    settings: FeatureSettings,
    jobs: int | None = None,
) -> TextFit:
    sample = Sample(texts, targets, settings.symbols, jobs)
    if not sample.token_count:
        raise CorpusError("the documents have no words; check --text-column")
    words = sample.common_words()
    smart = read_stoplist("smart", settings.symbols)
    english = sample.share_of([word for word in smart if len(word) > 1]) > ENGLISH_SHARE
    long = sample.token_count >= LONG_DOCUMENT * len(sample)

    spelled, presence = sample.presence(lambda tokens: (tokens.keys, tokens.firsts))
    stoplist = settings.stoplist
    if stoplist == "auto":
        # Short messages turn on the very words that SMART lists: "not", "thanks", "how".
        stoplist = "smart" if english and long else "none"
        numberless = presence.where(spelled[presence.columns] != NUMBER)
        stopped = (
            harmless(smart, spelled, numberless, sample.targets) if stoplist == "smart" else []
        )
    else:
        stopped = [] if stoplist == "none" else read_stoplist(stoplist, settings.symbols)
    stemmer = ("english" if english else best_stemmer(words)) if settings.stems else None
    lexicon = Lexicon.of(words, stopped, stemmer)
    if sample.token_count > WELL_COVERED:
        lexicon = replace(lexicon, endings=None)
    found = name_terms(names, words, lexicon)

    config = _config(settings, long, *sample.unspaced())
    keys, frequencies = _document_frequencies(sample, lexicon, config)
    small = len(targets) < SMALL_CORPUS or len(targets.columns) < FEW_EXAMPLES * targets.width
    min_df = settings.min_df or (1 if small else 2)
    kept = _select(keys, frequencies, found, settings, min_df, len(sample))
    keys, frequencies = keys[kept], frequencies[kept]
    repeated = spelled[presence.column_counts() > 1]
    lexicon = _without_private_words(lexicon, repeated, keys, keep_features=min_df == 1)
    if settings.codes:
        keys, frequencies = _with_codes(keys, frequencies, sample)
        config = replace(config, codes=len(keys) > len(kept))

    idf = (1 + np.log((1 + len(sample)) / (1 + frequencies))) ** settings.idf_power
    weights = idf.astype(np.float32) if settings.weighting == "tfidf" else None
    slots = sample.map(lambda _, tokens: word_slots(tokens, lexicon.places_of(tokens)))
    vectorizer = Vectorizer(config, lexicon, keys, weights, WordRarity.fit(slots, lexicon))
    return TextFit(
        vectorizer, name_cues(found, vectorizer), printable_name(Path(stoplist).name), stemmer
    )


def _without_private_words(
    lexicon: Lexicon, repeated: np.ndarray, features: np.ndarray, keep_features: bool
) -> Lexicon:
    """Keep the `repeated` words, stop words, and stems that are features. Anyone with the model
    could confirm a guess at any other, such as a name in one document.
    """
    used = np.isin(feature_keys(WORDS, lexicon.terms), features)
    kept = np.isin(lexicon.words, np.append(repeated, NUMBER)) | (lexicon.terms == STOPPED)
    kept |= used if keep_features else used & (lexicon.words == lexicon.terms)
    return replace(lexicon, words=lexicon.words[kept], terms=lexicon.terms[kept])


def _with_codes(
    keys: np.ndarray, frequencies: np.ndarray, sample: Sample
) -> tuple[np.ndarray, np.ndarray]:
    codes, presence = sample.presence(code_keys)
    telling = telling_codes(presence, sample.targets)
    keys = np.append(keys, feature_keys(WORDS, codes[telling]))
    order = keys.argsort()
    return keys[order], np.append(frequencies, presence.column_counts()[telling])[order]


def _config(
    settings: FeatureSettings, long: bool, unspaced: float, alphabetic: bool
) -> FeatureConfig:
    words, pairs, longest_gram = 1.0, settings.pairs, max(settings.longest_gram, SHORTEST_GRAM)
    lead, grams = (settings.lead, 0.0) if long else (0.0, settings.grams)
    # Without spaces a token is one character, and it takes two signs or several letters to make
    # a word.
    if settings.grams and alphabetic and unspaced > 0.5:
        words, lead, grams, longest_gram = 0.3, 0.0, settings.grams + 0.4, longest_gram + 1
    elif settings.grams:
        pairs += (1 - pairs) * round(unspaced, 1)
    return FeatureConfig(
        settings.symbols,
        (words, pairs, lead, grams),
        settings.lead_length,
        (SHORTEST_GRAM, longest_gram),
        settings.unit_length,
    )


def _document_frequencies(
    sample: Sample, lexicon: Lexicon, config: FeatureConfig
) -> tuple[np.ndarray, np.ndarray]:
    def once_each(batch: PassageBatch, tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
        counts, keys = occurrences(tokens, lexicon.terms_of(tokens), batch.opening, config)
        return distinct_pairs(batch.documents.astype(np.uint32).repeat(counts), keys)

    if sample.has_split_documents:
        _, keys = distinct_pairs(*map(np.concatenate, zip(*sample.map(once_each), strict=True)))
    else:
        keys = np.concatenate(sample.map(lambda batch, tokens: once_each(batch, tokens)[1]))
    keys.sort()
    firsts = run_starts(keys)
    return keys.take(firsts), np.diff(firsts, append=len(keys))


def _select(
    keys: np.ndarray,
    frequencies: np.ndarray,
    found: NameTerms,
    settings: FeatureSettings,
    min_df: int,
    documents: int,
) -> np.ndarray:
    """The places of the features to keep, in order."""
    if not len(keys):
        raise CorpusError("the documents have only stop words; try --stoplist none")
    top = settings.keep_top or min(settings.most_features + documents, MOST_FEATURES)
    count = max(round(top * len(keys)) if top < 1 else int(top), settings.least_features)
    common = np.flatnonzero(frequencies >= min_df)
    kept = np.sort(common[np.argsort(-frequencies[common], kind="stable")[:count]])
    if settings.min_df is None and settings.keep_top is None:
        terms = [terms for parts in found for terms in parts]
        wanted = feature_keys(WORDS, np.concatenate([np.zeros(0, np.uint64), *terms]))
        places = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
        kept = np.union1d(kept, places[keys[places] == wanted])
    if not len(kept):
        raise CorpusError(f"no word occurs in {min_df} or more documents; lower --min-df")
    return kept

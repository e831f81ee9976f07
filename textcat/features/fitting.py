"""Choosing a vectorizer from a corpus's own statistics."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from textcat.corpus.wording import printable_name
from textcat.errors import CorpusError
from textcat.features.codes import code_keys, tell_more, telling_codes
from textcat.features.keys import distinct_pairs, run_starts
from textcat.features.lexicon import STOPPED, Lexicon, best_stemmer
from textcat.features.mentions import NameMatcher, name_forms
from textcat.features.names import NameTerms, name_cues, name_terms
from textcat.features.rarity import Slots, WordRarity, word_slots
from textcat.features.rows import Rows
from textcat.features.sample import Sample
from textcat.features.stoplists import harmless, read_stoplist
from textcat.features.tokens import NUMBER, TextBatch, Tokens, tokenize, word_keys
from textcat.features.vectorizer import (
    PAIRS,
    TAGS,
    WORDS,
    FeatureConfig,
    Vectorizer,
    feature_keys,
    occurrences,
)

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
GRAM = 3  # characters
# Where over this share of the tokens occurs only once, as in a much inflected language or a small
# corpus, new texts are full of new words. N-grams then count for more, and have more lengths.
SPARSE_WORDS, SPARSE_GRAMS = 0.05, 1.7
SPARSE_PRIORITY = 3  # of words, lest so many n-grams crowd them out
# Misspellings are known for this many words, each of which is in this many documents at least.
RESPELLED, RESPELLED_DOCUMENTS = 3000, 5
LONG_DOCUMENT = 50  # tokens, on average
# Long documents have words enough, so only the commonest pairs stay: this share of the features,
# and some more for each label. On news and abstracts that costs nothing, and labels sooner.
LONG_PAIRS, PAIRS_A_LABEL = 0.12, 10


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
    longest_gram: int = GRAM
    respell: bool = True
    encoder: str | None = None  # a name on the Hugging Face Hub, or a folder
    encoder_weight: float = 1.0
    teacher: str | None = None  # an encoder for training only
    names: bool = True  # learn from what the labels are called


class TextFit(NamedTuple):
    vectorizer: Vectorizer
    cues: Rows  # see `name_cues`
    stoplist: str  # the one that was used
    stemmer: str | None


def fit_vectorizer(
    texts: Sequence[str],
    targets: Rows,
    names: Sequence[Sequence[str]],
    settings: FeatureSettings,
    jobs: int | None = None,
    pool: Sequence[str] = (),
    wanted: Sequence[str] = (),
    matching: bool = False,
) -> TextFit:
    """`names` has each label's name, then its synonyms; `matching` searches texts for them.

    `pool` is unlabelled texts. The words of the `wanted` texts are features, found or not.
    """
    sample = Sample(texts, targets, pool, settings.symbols, jobs)
    if not sample.token_count:
        raise CorpusError("the documents have no words; check --text-column")
    words = sample.common_words()
    spelled, presence = sample.presence(lambda tokens: (tokens.keys, tokens.firsts))
    spread = presence.column_counts()
    numberless = sample.labelled(presence.where(spelled[presence.columns] != NUMBER))
    forms = name_forms(names) if matching else []
    public = _words_of([*wanted, *(form.text for form in forms)])

    smart = read_stoplist("smart", settings.symbols)
    english = sample.share_of([word for word in smart if len(word) > 1]) > ENGLISH_SHARE
    long = sample.token_count >= LONG_DOCUMENT * len(sample)
    stoplist = settings.stoplist
    if stoplist == "auto":
        # Short messages turn on the very words that SMART lists: "not", "thanks", "how".
        stoplist = "smart" if english and long else "none"
        stopped = harmless(smart, spelled, numberless, sample.targets) if english and long else []
    else:
        stopped = [] if stoplist == "none" else read_stoplist(stoplist, settings.symbols)
    known = list(dict.fromkeys([*words, *public]))
    stemmer = ("english" if english else best_stemmer(known)) if settings.stems else None
    lexicon = Lexicon.of(known, stopped, stemmer)
    if matching:  # the corpus may be too small to show how a name is inflected
        lexicon = replace(lexicon, any_ending=2)
    elif sample.token_count > WELL_COVERED:
        lexicon = replace(lexicon, endings=None)
    found = name_terms([own[0] for own in names], words, lexicon)

    sparse_words = (spread == 1).sum() > SPARSE_WORDS * sample.token_count
    unspaced, alphabetic = sample.unspaced()
    config = _config(settings, long, sparse_words, unspaced, alphabetic)
    if sparse_words:
        settings = replace(settings, most_features=2 * settings.most_features)
    keys, frequencies = _document_frequencies(sample, lexicon, config)
    few_each = len(targets.columns) + len(pool) < FEW_EXAMPLES * targets.width
    min_df = settings.min_df or (1 if len(targets) + len(pool) < SMALL_CORPUS or few_each else 2)
    kept = _select(
        keys, frequencies, found, settings, min_df, len(sample), 1 + SPARSE_PRIORITY * sparse_words
    )
    keys, frequencies = keys[kept], frequencies[kept]
    if long and unspaced < 0.5 and settings.keep_top is None:
        most = int(LONG_PAIRS * len(keys)) + PAIRS_A_LABEL * targets.width
        keys, frequencies = _fewer_pairs(keys, frequencies, most)
    if wanted and settings.min_df is None and settings.keep_top is None:
        terms = lexicon.terms_of(tokenize(wanted, settings.symbols))
        new = np.setdiff1d(feature_keys(WORDS, terms[terms != STOPPED]), keys)
        keys, frequencies = _merged(keys, frequencies, new, np.ones(len(new), int))
    named = lexicon.terms[lexicon.find(word_keys(public))]
    harmless_words = np.concatenate([spelled[spread > 1], word_keys(public), named])
    lexicon = _without_private_words(lexicon, harmless_words, keys, keep_features=min_df == 1)
    if settings.respell:
        lexicon = lexicon.respelling(_common(words, spelled, spread, lexicon))
    if settings.codes:
        codes, written = sample.presence(code_keys)
        telling = telling_codes(sample.labelled(written), sample.targets)
        chosen = sample.labelled(written.where(np.isin(written.columns, telling)))
        if len(telling) and (
            len(targets) < SMALL_CORPUS or tell_more(chosen, numberless, sample.targets)
        ):
            new, counts = feature_keys(WORDS, codes[telling]), written.column_counts()[telling]
            keys, frequencies = _merged(keys, frequencies, new, counts)
            config = replace(config, codes=True)

    idf = (1 + np.log((1 + len(sample)) / (1 + frequencies))) ** settings.idf_power
    weights = idf.astype(np.float32) if settings.weighting == "tfidf" else None
    matcher = NameMatcher.of(forms, lexicon, len(names)) if forms else None
    vectorizer = Vectorizer(config, lexicon, keys, weights, _rarity(sample, lexicon), matcher)
    return TextFit(
        vectorizer, name_cues(found, vectorizer), printable_name(Path(stoplist).name), stemmer
    )


def _words_of(texts: Sequence[str]) -> list[str]:
    tokens = tokenize(texts)
    return list(dict.fromkeys(tokens.spell(np.flatnonzero(tokens.keys != NUMBER))))


def _rarity(sample: Sample, lexicon: Lexicon) -> WordRarity | None:
    """By the labelled texts alone, since only texts like those are known to be answered well."""

    def slots(batch: TextBatch, tokens: Tokens) -> Slots:
        counts, found = word_slots(tokens, lexicon.find(tokens.keys))
        counts = counts[batch.documents < len(sample.targets)]
        return Slots(counts, found[: counts.sum()])

    return WordRarity.fit(sample.map(slots), lexicon)


def _without_private_words(
    lexicon: Lexicon, harmless: np.ndarray, features: np.ndarray, keep_features: bool
) -> Lexicon:
    """Keep the `harmless` words, stop words, and stems that are features. Anyone with the model
    could confirm a guess at any other, such as a name in one document.
    """
    used = np.isin(feature_keys(WORDS, lexicon.terms), features)
    kept = np.isin(lexicon.words, np.append(harmless, NUMBER)) | (lexicon.terms == STOPPED)
    kept |= used if keep_features else used & (lexicon.words == lexicon.terms)
    return replace(lexicon, words=lexicon.words[kept], terms=lexicon.terms[kept])


def _common(
    words: Sequence[str], spelled: np.ndarray, frequencies: np.ndarray, lexicon: Lexicon
) -> list[str]:
    """The commonest first, and no stop words. `frequencies` are those of the `spelled` keys."""
    keys = word_keys(words)
    counts = frequencies[spelled.searchsorted(keys)]
    counts *= np.isin(keys, lexicon.words[lexicon.terms != STOPPED])
    order = np.argsort(-counts, kind="stable")[:RESPELLED]
    return [words[place] for place in order[counts[order] >= RESPELLED_DOCUMENTS]]


def _fewer_pairs(
    keys: np.ndarray, frequencies: np.ndarray, most: int
) -> tuple[np.ndarray, np.ndarray]:
    first, last = keys.searchsorted(TAGS[PAIRS : PAIRS + 2])
    rare = first + np.argsort(-frequencies[first:last], kind="stable")[most:]
    return np.delete(keys, rare), np.delete(frequencies, rare)


def _merged(
    keys: np.ndarray, frequencies: np.ndarray, new_keys: np.ndarray, new_frequencies: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    keys = np.append(keys, new_keys)
    order = keys.argsort()
    return keys[order], np.append(frequencies, new_frequencies)[order]


def _config(
    settings: FeatureSettings, long: bool, sparse_words: bool, unspaced: float, alphabetic: bool
) -> FeatureConfig:
    words, pairs, longest_gram = 1.0, settings.pairs, max(settings.longest_gram, GRAM)
    lead, grams = (settings.lead, 0.0) if long else (0.0, settings.grams)
    shortest_gram = GRAM
    if sparse_words:
        shortest_gram, longest_gram, grams = GRAM - 1, longest_gram + 1, grams * SPARSE_GRAMS
    # Without spaces a token is one character, and it takes two signs or several letters to make
    # a word. Long texts have all the short runs, so longer ones tell more.
    if settings.grams and alphabetic and unspaced > 0.5:
        words, lead, longest_gram = 0.3, 0.0, longest_gram + 1 + long
        grams = settings.grams + (0.9 if long else 0.4)
    elif settings.grams:
        pairs += (1 - pairs) * round(unspaced, 1)
    return FeatureConfig(
        settings.symbols,
        (words, pairs, lead, grams),
        settings.lead_length,
        (shortest_gram, longest_gram),
        settings.unit_length,
        punctuation=grams > 0,
    )


def _document_frequencies(
    sample: Sample, lexicon: Lexicon, config: FeatureConfig
) -> tuple[np.ndarray, np.ndarray]:
    def once_each(batch: TextBatch, tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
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
    word_priority: int,
) -> np.ndarray:
    """The places of the features to keep, in order."""
    if not len(keys):
        raise CorpusError("the documents have only stop words; try --stoplist none")
    top = settings.keep_top or min(settings.most_features + documents, MOST_FEATURES)
    count = max(round(top * len(keys)) if top < 1 else int(top), settings.least_features)
    common = np.flatnonzero(frequencies >= min_df)
    merits = frequencies[common] * np.where(keys[common] < TAGS[PAIRS], word_priority, 1)
    kept = np.sort(common[np.argsort(-merits, kind="stable")[:count]])
    if settings.min_df is None and settings.keep_top is None:
        terms = [terms for parts in found for terms in parts]
        wanted = feature_keys(WORDS, np.concatenate([np.zeros(0, np.uint64), *terms]))
        places = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
        kept = np.union1d(kept, places[keys[places] == wanted])
    if not len(kept):
        raise CorpusError(f"no word occurs in {min_df} or more documents; lower --min-df")
    return kept

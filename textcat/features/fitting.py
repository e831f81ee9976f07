"""Choosing a vectorizer from a corpus's own statistics."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import Stemmer

from textcat.errors import CorpusError
from textcat.features.blocks import WORDS, Recipe, feature_keys, occurrences
from textcat.features.characters import UNSPACED
from textcat.features.keys import SPREAD, KeyIndex, distinct, run_starts, word_keys
from textcat.features.lexicon import LONGEST_STEMMED, STOPPED, Lexicon, stems
from textcat.features.names import NameTerms, name_cues, name_terms
from textcat.features.rows import Rows
from textcat.features.stoplists import read_stoplist, telling_words
from textcat.features.tokens import NUMBER, Block, Tokens, blocks, tokenize
from textcat.features.vectorizer import Vectorizer
from textcat.parallel import thread_map

# The vocabulary is chosen on an even sample of about this much text.
SAMPLE_CHARACTERS = 60_000_000
LEXICON_WORDS = 150_000
# English is about half SMART words; other languages in the Latin script stay under a third.
ENGLISH_SHARE = 0.35
LONG_DOCUMENT = 50  # tokens, on average


@dataclass(frozen=True)
class FeatureSettings:
    stoplist: str = "auto"  # or smart, none, or a file's path
    weighting: str = "tfidf"  # or counts
    min_df: int | None = None  # None: 2, or 1 in a small corpus, and label names always stay
    keep_top: float | None = None  # a share below 1, else a count; None: `most_features`
    least_features: int = 1
    most_features: int = 30_000
    unit_length: bool = True
    symbols: bool = True
    stems: bool = True
    idf_power: float = 0.7
    pairs: float = 0.4
    lead: float = 0.5  # for long documents
    lead_length: int = 40
    grams: float = 0.7  # for short ones
    gram_length: int = 4


class TextFit(NamedTuple):
    vectorizer: Vectorizer
    cues: Rows  # see `name_cues`
    stoplist: str  # the one that was used


class Sample(NamedTuple):
    blocks: list[Block]
    tokens: list[Tokens]
    truth: Rows

    def share(self, counts: Sequence[int]) -> float:
        return sum(counts) / max(sum(len(tokens.keys) for tokens in self.tokens), 1)


def fit_vectorizer(
    texts: Sequence[str],
    truth: Rows,
    names: Sequence[str],
    settings: FeatureSettings,
    jobs: int | None = None,
) -> TextFit:
    sample = _sample(texts, truth, settings.symbols, jobs)
    words = _common_words(sample, jobs)
    smart = read_stoplist("smart", settings.symbols)
    english = _is_english(sample, smart)
    long = sum(len(tokens.keys) for tokens in sample.tokens) >= LONG_DOCUMENT * len(sample.truth)

    stoplist = settings.stoplist
    if stoplist == "auto":
        # Short messages turn on the very words that SMART lists: "not", "thanks", "how".
        stoplist = "smart" if english and long else "none"
        stopped = _harmless(smart, words, sample) if stoplist == "smart" else []
    else:
        stopped = [] if stoplist == "none" else read_stoplist(stoplist, settings.symbols)
    stemmer = ("english" if english else _best_stemmer(words)) if settings.stems else None
    lexicon = _lexicon(words, stopped, stemmer)

    recipe = _recipe(sample, settings, long)
    found = name_terms(names, words, lexicon)
    keys, frequencies = _document_frequencies(sample, lexicon, recipe, jobs)
    kept = _select(keys, frequencies, found, settings, len(sample.truth))
    idf = (1 + np.log((1 + len(sample.truth)) / (1 + frequencies[kept]))) ** settings.idf_power
    weights = idf.astype(np.float32) if settings.weighting == "tfidf" else None
    vectorizer = Vectorizer(recipe, lexicon, keys[kept], weights)
    return TextFit(vectorizer, name_cues(found, vectorizer), stoplist)


def _sample(texts: Sequence[str], truth: Rows, symbols: bool, jobs: int | None) -> Sample:
    probe = [len(texts[index]) + 1 for index in range(0, len(texts), len(texts) // 500 + 1)]
    size = max(int(SAMPLE_CHARACTERS / np.mean(probe)), 1)
    if size < len(texts):
        chosen = np.sort(np.random.default_rng(0).choice(len(texts), size, replace=False))
        texts, truth = [texts[index] for index in chosen.tolist()], truth.take(chosen)
    parts = list(blocks(texts))
    return Sample(
        parts, thread_map(lambda part: tokenize(part.pieces, symbols), parts, jobs), truth
    )


def _common_words(sample: Sample, jobs: int | None) -> list[str]:
    def spell(tokens: Tokens) -> list[str]:
        places = distinct(tokens.keys)
        short = tokens.ends[places] - tokens.starts[places] <= LONGEST_STEMMED
        return tokens.spell(places[short & (tokens.keys[places] != NUMBER)])

    counts: Counter[str] = Counter()
    for words in thread_map(spell, sample.tokens, jobs):
        counts.update(words)
    return [word for word, _ in counts.most_common(LEXICON_WORDS)]


def _is_english(sample: Sample, smart: Sequence[str]) -> bool:
    index = KeyIndex(np.sort(word_keys([word for word in smart if len(word) > 1])))
    some = sample.tokens[:: len(sample.tokens) // 8 + 1]
    keys = np.concatenate([tokens.keys[tokens.keys != NUMBER] for tokens in some])
    return bool((index.find(keys) >= 0).sum() > ENGLISH_SHARE * len(keys))


def _best_stemmer(words: Sequence[str]) -> str | None:
    """The stemmer that merges the most words into others of the corpus: as a rule, its own."""
    some = words[:4000]
    sizes = {name: len(set(stems(some, name))) for name in Stemmer.algorithms()}
    best = min(sizes, key=sizes.__getitem__)
    return best if sizes[best] < 0.97 * len(some) else None


def _harmless(smart: Sequence[str], words: Sequence[str], sample: Sample) -> list[str]:
    """SMART without the words that tell this corpus's labels apart."""
    keys = np.sort(word_keys(words))
    index = KeyIndex(keys)
    pairs = zip(sample.blocks, sample.tokens, strict=True)
    rows = np.concatenate([block.documents[tokens.owners()] for block, tokens in pairs])
    columns = np.concatenate([index.find(tokens.keys) for tokens in sample.tokens])
    cells = np.sort(((rows << 32) | columns)[columns >= 0])
    cells = cells[run_starts(cells)]
    shape = (len(sample.truth), len(keys))
    presence = Rows.from_cells(cells >> 32, cells, np.ones(len(cells)), shape)
    smart_keys = word_keys(smart)
    telling = keys[telling_words(presence, sample.truth, np.isin(keys, smart_keys))]
    return [
        word for word, kept in zip(smart, np.isin(smart_keys, telling), strict=True) if not kept
    ]


def _lexicon(words: Sequence[str], stopped: Sequence[str], stemmer: str | None) -> Lexicon:
    words = ["0", *words] if stemmer else ["0"]
    keys = word_keys([*stopped, *words])
    terms = np.append(np.full(len(stopped), STOPPED), word_keys(stems(words, stemmer)))
    keys, firsts = np.unique(keys, return_index=True)
    return Lexicon(keys, terms[firsts], stemmer)


def _recipe(sample: Sample, settings: FeatureSettings, long: bool) -> Recipe:
    unspaced = sample.share(
        [int((tokens.kinds.take(tokens.starts) == UNSPACED).sum()) for tokens in sample.tokens]
    )
    # In a script without spaces a token is one character, and pairs come nearest to words.
    pairs = settings.pairs and settings.pairs + (1 - settings.pairs) * unspaced
    lead, grams = (settings.lead, 0.0) if long else (0.0, settings.grams)
    return Recipe(
        settings.symbols,
        (1.0, round(pairs, 2), lead, grams),
        settings.lead_length,
        settings.gram_length - (unspaced > 0.5),
        settings.unit_length,
    )


def _document_frequencies(
    sample: Sample, lexicon: Lexicon, recipe: Recipe, jobs: int | None
) -> tuple[np.ndarray, np.ndarray]:
    def once_each(part: tuple[Block, Tokens]) -> np.ndarray:
        block, tokens = part
        salts = block.documents.astype(np.uint64) * SPREAD
        found = occurrences(tokens, block.opening, lexicon, recipe)
        return np.concatenate([keys[distinct(keys + salts.take(owners))] for owners, keys in found])

    parts = zip(sample.blocks, sample.tokens, strict=True)
    keys, counts = np.unique(np.concatenate(thread_map(once_each, parts, jobs)), return_counts=True)
    # A document that spans several blocks is counted in each.
    return keys, np.minimum(counts, len(sample.truth))


def _select(
    keys: np.ndarray,
    frequencies: np.ndarray,
    found: NameTerms,
    settings: FeatureSettings,
    documents: int,
) -> np.ndarray:
    """The places of the features to keep, in order."""
    min_df = settings.min_df or 2
    top = settings.keep_top or settings.most_features
    count = max(round(top * len(keys)) if top < 1 else int(top), settings.least_features)
    common = np.flatnonzero(frequencies >= min_df)
    kept = np.sort(common[np.argsort(-frequencies[common], kind="stable")[:count]])
    if settings.min_df is None and settings.keep_top is None:
        terms = [terms for parts in found for terms in parts]
        wanted = feature_keys(WORDS, np.concatenate([np.zeros(0, np.uint64), *terms]))
        places = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
        kept = np.union1d(kept, places[keys[places] == wanted])
    if not len(kept):
        raise CorpusError(
            f"no word occurs in {min_df} or more documents; check the text column, or lower --min-df"
        )
    return kept

import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textcat.features.stoplists import read_stoplist
from textcat.features.tokens import fold, tokenize, word_keys
from textcat.installation import bundled

LETTERS, DIGITS, MARKS = "abcnéßжक", "019٣", "\u093f\u0e34\u0489"
ALONE, SYMBOLS = "中あก", "!?$€😀"
OPENERS = ' \t\r\n([{/,;:"`*'
texts = st.text(LETTERS + "AÉ" + DIGITS + MARKS + ALONE + SYMBOLS + OPENERS + "'’+#.-_\0")
# Random texts seldom put these side by side, and most rules are about that.
texts |= st.text("a'+#.,1\u093f", max_size=8)


def words(text, symbols=True):
    return tokenize([text], symbols).spell()


def plain_words(text, symbols):
    """The tokenizer's rules, one character at a time."""
    text = f" {fold(text)} "
    letter = [False]
    for character in text[1:]:
        letter.append(character.isalpha() and character not in ALONE)
        letter[-1] |= character in MARKS and letter[-2]

    def is_suffix(place):
        return text[place] in "+#" and letter[place - 1] and not letter[place + 1]

    found, last = [], None
    for place in range(1, len(text) - 1):
        character, before = text[place], text[place - 1]
        joined = character == "'" and letter[place - 1] and letter[place + 1]
        if symbols:
            joined |= character == "." and before in OPENERS and letter[place + 1]
            joined |= is_suffix(place) or (character == before and is_suffix(place - 1))
        if letter[place] or joined:
            kind = "word"
        elif character in DIGITS:
            kind = "number"
        elif character in MARKS:
            kind = "mark"
        else:
            kind = "alone" if character in ALONE + SYMBOLS * symbols else None
        ended = before in "+#" and letter[place]
        if last and not ended and (kind == "mark" or kind == last != "alone"):
            found[-1] += character
        elif kind:
            found.append(character)
        last = kind
    return found


@given(texts, st.booleans())
def test_tokens_match_a_plain_reference(text, symbols):
    assert words(text, symbols) == plain_words(text, symbols)


@given(
    st.lists(st.text() | st.text("İIi\u0307ΣßẞÅA\u030a\u1100\u1161\u11a8가ㄱㅏｶﾞ…’\xad"), max_size=4)
)
def test_folding_by_table_is_folding(batch):
    codes = tokenize(batch).codes
    assert "".join(map(chr, codes)) == "\n".join(["", *map(fold, batch), "\n"])


@given(st.lists(texts | st.text(), max_size=5))
def test_neighbouring_texts_do_not_touch(batch):
    together, apart = tokenize(batch), [tokenize([text]).keys.tolist() for text in batch]
    assert together.counts.tolist() == list(map(len, apart))
    assert together.keys.tolist() == [key for keys in apart for key in keys]


@given(st.text())
def test_composed_and_decomposed_accents_are_the_same(text):
    assert words(unicodedata.normalize("NFC", text)) == words(unicodedata.normalize("NFD", text))


@given(st.sets(st.text("ab中", min_size=1, max_size=40)))
def test_different_words_have_different_keys(some):
    assert len(set(word_keys(list(some)).tolist())) == len(some)


@given(texts | st.text("ab 1\u093f", max_size=9).map(lambda text: text.replace("a", "ac" * 32)))
def test_keys_are_those_that_saved_models_hold(text):
    tokens = tokenize([text])
    for word, key in zip(tokens.spell(), tokens.keys.tolist(), strict=True):
        expected = 0
        for character in re.sub(r"^\d+", "0", word):
            expected = (expected + ord(character)) * 0x9E3779B97F4A7C15 % 2**64
        assert key == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Wheat, CORN; (oil)-seed.", "wheat corn oil seed"),
        ("Don't, DON’T 'quote'", "don't don't quote"),
        ("C++, C# and .NET or c.", "c++ c# and .net or c"),
        ('".NET" [.net] c#,.net', ".net .net c# .net"),
        ("c++x", "c++ x"),
        ("a+b end.Next", "a b end next"),
        ("good😀👍🏽 no?!", "good 😀 👍 no ? !"),
        ("Cafe\u0301 CAFÉ Straße ﬁn ＡＢ", "café café strasse fin ab"),
        ("co\xadoperate\xa0now", "cooperate now"),
        ("İstanbul ΟΔΟΣ οδος", "istanbul οδοσ οδοσ"),
        ("小麦出口。", "小 麦 出 口"),
        ("東京のパン", "東 京 の パ ン"),
        ("กินข้าว", "กิ น ข้ า ว"),
        ("हिन्दी किताब।", "हिन्दी किताब"),
        ("القمح، والنـــفط", "القمح والنفط"),
        ("lone \ud800 surrogate", "lone surrogate"),
    ],
)
def test_words(text, expected):
    assert words(text) == expected.split()


def test_every_run_of_digits_is_the_same_token():
    assert len(set(tokenize(["7 1987 000 ٣٤ ４２"]).keys.tolist())) == 1


def test_the_smart_list_is_whole_and_survives_punctuation():
    entries = bundled("stoplists/smart.txt").read_text().split()
    assert (len(entries), len(set(entries))) == (571, 570)
    assert "don't" in entries
    for symbols in (True, False):
        assert read_stoplist("smart", symbols) == sorted(set(entries))

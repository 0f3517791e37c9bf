"""Turning text into the terms that are compared."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from skill_studio.triggers.lexical.glossary import ENGLISH, LONGEST

OPENING_MARK = "*"
_OPENING_LETTERS = 4
_OPENING = 0.7
_PHRASE = 0.6
_LETTER = 0.2
_OPENINGS = frozenset(word[:2] for word in ENGLISH)
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
_WORD = re.compile(
    rf"(?P<unspaced>[{_UNSPACED}]+)"
    rf"|(?P<word>[^\W_{_UNSPACED}]+(?:\+\+|#)?)(?:['’](?:[stdm]|re|ve|ll)\b)?"
)
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_ACCENT = re.compile("[\u0300-\u036f]")
_LONGEST_WORD = 40
_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about again all also am an and any are aren as at be because been being both but by
        can could did didn do does doesn doing don each else etc even every for from get got had
        has have having he help her here him his how i if in into is isn it its just let like make
        may me might more most much must my need needs no nor not of on once only onto or other
        our ours out over own please s same shall she should skill so some such than thanks that
        the their them then there these they this those to too us use used uses using very via
        want wants was we were what when whenever where whether which while who whom whose why
        will with won would you your""",
    )
)
_STOP_LETTERS = frozenset({"", *"的了吗呢吧啊我你您他她它们这那是在和与或及把被请帮给个就也都很"})
# Endings come off in this order, one from each group, as long as enough of the word is left.
_ENDINGS = (
    re.compile(r"(?<=\w{2})ie[sd]$|(?<=\w{2}[^sui])s$|(?<=^\w{2}i)s$"),
    re.compile(r"(?<=\w{3})(?:ing|(?<!e)ed)$|(?<=\w{4})ly$"),
    re.compile(
        r"(?<=\w{4})(?:ication|i[sz]ation|i[sz]e?|ation|at(?:e|or|ive)?|(?<=[st])ion"
        r"|ment|ness|ity|ive|er|al)$"
    ),
    re.compile(r"(?<=\w{3})[eyi]$"),
    re.compile(r"(?<=\w{2}([b-df-hj-np-rtv-z]))\1$"),
)
_SENTENCE_END = re.compile(r"(?<=[.;!?])\s+|(?<=[。；！？])|(?<=;)(?=[^\x00-\x7f])")
_EXCLUSION = re.compile(
    r"\b(?:do not|don['’]t|never|should not) (?:use|trigger|invoke|activate|apply)"
    r"|\bnot (?:for|when|intended|meant)\b|\bskip (?:for|when|if)\b"
    r"|不适用|不适合|不用于|不要用|不要使用|不要触发|不触发|不负责|请勿",
    re.IGNORECASE,
)
_POINTS_ELSEWHERE = re.compile(
    r"\b(?:use|see|prefer) (?:\S+ ){1,6}instead\b(?! of)|\bdefer to\b|改用", re.IGNORECASE
)


class Term(NamedTuple):
    key: str
    weight: float
    start: int
    end: int


def normalised(text: str) -> str:
    """The text with full-width and decomposed letters made usual. Terms' offsets are into it."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text)


def without_exclusions(text: str) -> str:
    """A description without each "do not use for …", or later pointers to another skill."""
    kept = []
    for at, sentence in enumerate(_SENTENCE_END.split(text)):
        if exclusion := _EXCLUSION.search(sentence):
            kept.append(sentence[: exclusion.start()])
        elif at == 0 or not _POINTS_ELSEWHERE.search(sentence):
            kept.append(sentence)
    return " ".join(kept)


def terms(text: str) -> Iterator[Term]:
    before = ""
    for found in _WORD.finditer(text):
        start, end = found.span()
        if found["unspaced"]:
            yield from _unspaced_terms(found[0], start)
        elif own := _keys(found["word"][:_LONGEST_WORD]):
            yield from (Term(key, weight, start, end) for key, weight in own)
            if before:
                yield Term(f"{before} {own[0][0]}", _PHRASE, start, end)
            before = own[0][0]


def keys(text: str) -> list[str]:
    """The keys of `terms`, in any order and several times faster."""
    found: list[str] = []
    stems = []
    for unspaced, word in _WORD.findall(text):
        if unspaced:
            found += [term.key for term in _unspaced_terms(unspaced, 0)]
        elif own := _keys(word[:_LONGEST_WORD]):
            found += [key for key, _ in own]
            stems.append(own[0][0])
    return [*found, *map(" ".join, pairwise(stems))]


def written_words(text: str, found: Iterable[Term]) -> tuple[str, ...]:
    """The text's own words for some of its terms, each once. Terms that overlap are joined."""
    spans: list[list[int]] = []
    for start, end in sorted((term.start, term.end) for term in found):
        if spans and start < spans[-1][1]:
            spans[-1][1] = max(end, spans[-1][1])
        else:
            spans.append([start, end])
    words = [text[start:end] for start, end in spans]
    return tuple({word.lower(): word for word in words}.values())


def _unspaced_terms(run: str, offset: int) -> Iterator[Term]:
    """The terms of a script without spaces: each letter, each pair, and any translation."""
    translated_to = 0
    for at, letter in enumerate(run):
        start = offset + at
        if letter not in _STOP_LETTERS:
            yield Term(letter, _LETTER, start, start + 1)
            if run[at + 1 : at + 2] not in _STOP_LETTERS:
                yield Term(run[at : at + 2], 1.0, start, start + 2)
        if at >= translated_to and run[at : at + 2] in _OPENINGS:
            word = _glossary_word(run, at)
            translated_to = at + len(word)
            for sense in ENGLISH.get(word, ()):
                for key, weight in _keys(sense):
                    yield Term(key, weight, start, start + len(word))


def _glossary_word(run: str, at: int) -> str:
    """The longest word of the glossary that starts here; empty if none does."""
    for end in range(at + LONGEST, at + 1, -1):
        if run[at:end] in ENGLISH:
            return run[at:end]
    return ""


@lru_cache(maxsize=1 << 15)
def _keys(word: str) -> tuple[tuple[str, float], ...]:
    """The stem and the first letters of a word, and of its parts if it is in camel case."""
    parts = dict.fromkeys(_folded(part) for part in (word, *_HUMP.split(word)))
    stems = (stem(part) for part in parts if part not in _STOP_WORDS)
    found = []
    for each in stems:
        found += [(each, 1.0), (each[:_OPENING_LETTERS] + OPENING_MARK, _OPENING)]
    return tuple(found)


def _folded(word: str) -> str:
    if word.isascii():
        return word.lower()
    return _ACCENT.sub("", unicodedata.normalize("NFD", word.casefold()))


def stem(word: str) -> str:
    """A rough English stem, the same for `deploys`, `deploying` and `deployment`."""
    word = _ENDINGS[0].sub(lambda ending: "y" if ending[0].startswith("ie") else "", word)
    for endings in _ENDINGS[1:]:
        word = endings.sub("", word)
    return word

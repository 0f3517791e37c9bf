"""Which skills would fit the same requests, judged by their words with no request given.

Two overlap when they share rare words, and more so when each speaks of what the other is named
for. That tells two guides to one subject from `ios-design` and `android-design`, which share all
but the word that matters.
"""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from skill_studio.core.text import shortened
from skill_studio.triggers.lexical.words import (
    OPENING_MARK,
    keys,
    normalised,
    terms,
    without_exclusions,
    written_words,
)

_LONGEST_TEXT = 1_500
_NAME_WEIGHT = 2.0
_PHRASE_WEIGHT = 0.6
_LETTER_WEIGHT = 0.3
_LEAST_TOTAL = 100
"""Rarity is judged as among this many texts: among five, a word that two share is not common."""
_LEADING_KEYS = 12
_MOST_HOLDERS = 16
_MOST_CANDIDATES = 6
_UNNAMED_SHARE = 0.3
"""What is left of a likeness when neither speaks of the other's name."""
_PRODUCT_SHARES = (1.0, 0.65, 0.0)
"""What is left when neither, one or each is named for a product of which the other is silent."""
_FAMILY_SHARE = 0.6
_LEAST_STRENGTH = 0.15
_MOST_WORDS = 4
_WORD_CELLS = 24
_LEAST_FAMILY = 3
_LEAST_INITIALS = 3
_NAME_WORD = re.compile(r"[^\W_]+")
_INNER_WORD = re.compile(r"(?:(?<=[\w,] )|(?<=[\u3400-\u9fff]))[A-Za-z][A-Za-z0-9]+")


class Summary(NamedTuple):
    name: str
    description: str
    plugin: str = ""

    @property
    def text(self) -> str:
        return f"{self.description} {self.name}"


class Overlap(NamedTuple):
    strength: float
    """From 0 to 1."""
    first: int
    second: int


class _Profile(NamedTuple):
    weights: dict[str, float]
    """Of each key that another summary has too. With the rest, they have a length of 1."""
    name: dict[str, float]
    """Each word's share of the name."""


class Overlaps:
    """Summaries, given by their positions. Each is compared with only a few, so time is linear."""

    def __init__(self, summaries: Iterable[Summary]) -> None:
        self._summaries = list(map(_as_compared, summaries))
        counts = list(map(_counts, self._summaries))
        self._spreads = Counter(key for each in counts for key in each)
        self._products = _proper_nouns(self._summaries)
        self._families = _families(self._summaries)
        self._profiles = list(map(self._profile, self._summaries, counts))

    def likely(self) -> list[Overlap]:
        """The pairs that likely fit the same requests, the strongest first."""
        found = (Overlap(self._strength(*pair), *pair) for pair in set(self._candidates()))
        strong = (each for each in found if each.strength >= _LEAST_STRENGTH)
        return sorted(strong, key=lambda each: (-each.strength, each.first, each.second))

    def shared_words(self, first: int, second: int) -> list[str]:
        """The words that count most in an overlap, as the first summary writes them."""
        own, other = self._profiles[first].weights, self._profiles[second].weights
        text, theirs = self._summaries[first].text, self._summaries[second].text
        shared = (term for term in terms(text) if term.key in other and term.weight >= 1)
        words = [word for word in written_words(text, shared) if not word.isdigit()]
        # Two Chinese words may share only a translation, so those that both write go first.
        words = [word for word in words if word.isascii() or word in theirs] or words
        spellings: dict[frozenset[str], str] = {}
        for word in words:
            if word.isascii() or not any(word in longer for longer in words if longer != word):
                spellings.setdefault(
                    frozenset(own.keys() & other.keys() & set(_whole_keys(word))), word
                )
        best = heapq.nlargest(_MOST_WORDS, spellings, key=lambda each: _likeness(own, other, each))
        return [
            shortened(word.lower(), _WORD_CELLS) for each, word in spellings.items() if each in best
        ]

    def _rarity(self, key: str) -> float:
        return math.log(1 + max(len(self._summaries), _LEAST_TOTAL) / self._spreads[key])

    def _profile(self, summary: Summary, counts: dict[str, float]) -> _Profile:
        weights = {key: count * self._rarity(key) for key, count in counts.items()}
        length = math.hypot(*weights.values())
        name = {key: self._rarity(key) ** 2 for key in _whole_keys(summary.name) if " " not in key}
        whole = sum(name.values())
        return _Profile(
            {key: weight / length for key, weight in weights.items() if self._spreads[key] > 1},
            {key: weight / whole for key, weight in name.items()},
        )

    def _candidates(self) -> Iterator[tuple[int, int]]:
        """For each summary, the few that share most of its heaviest keys."""
        leading = [Counter(each.weights).most_common(_LEADING_KEYS) for each in self._profiles]
        holders: dict[str, list[tuple[float, int]]] = defaultdict(list)
        for at, own in enumerate(leading):
            for key, weight in own:
                holders[key].append((weight, at))
        strongest = {key: heapq.nlargest(_MOST_HOLDERS, each) for key, each in holders.items()}
        for at, own in enumerate(leading):
            sums: dict[int, float] = defaultdict(float)
            for key, weight in own:
                for theirs, other in strongest[key]:
                    sums[other] += weight * theirs
            sums.pop(at, None)
            for other in heapq.nlargest(_MOST_CANDIDATES, sums, key=sums.__getitem__):
                yield min(at, other), max(at, other)

    def _strength(self, first: int, second: int) -> float:
        own, other = self._profiles[first].weights, self._profiles[second].weights
        shared = own.keys() & other.keys()
        # One word is a coincidence, however short the texts are.
        if len(shared) < 2:
            return 0
        strength = _likeness(own, other, shared)
        unspoken = [self._unspoken_name(first, second), self._unspoken_name(second, first)]
        strength *= 1 - (1 - _UNNAMED_SHARE) * sum(sum(each.values()) for each in unspoken) / 2
        strength *= _PRODUCT_SHARES[sum(not self._products.isdisjoint(each) for each in unspoken)]
        if self._families[first] and self._families[first] == self._families[second]:
            strength *= _FAMILY_SHARE
        return strength

    def _unspoken_name(self, named: int, other: int) -> dict[str, float]:
        """The words of one summary's name that the other lacks, each with its share of the name."""
        parts = _NAME_WORD.findall(self._summaries[other].name.lower())
        initials = "".join(part[0] for part in parts) if len(parts) >= _LEAST_INITIALS else ""
        spoken = self._profiles[other].weights
        name = self._profiles[named].name
        return {key: share for key, share in name.items() if key not in spoken and key != initials}


def _likeness(own: dict[str, float], other: dict[str, float], shared: Iterable[str]) -> float:
    return math.fsum(own[key] * other[key] for key in shared)


def _as_compared(summary: Summary) -> Summary:
    description = without_exclusions(normalised(summary.description[:_LONGEST_TEXT]))
    return Summary(normalised(summary.name), description, summary.plugin)


def _whole_keys(text: str) -> list[str]:
    """The keys less first letters, which would make "database" a rival of "dataviz"."""
    return [key for key in keys(text) if not key.endswith(OPENING_MARK)]


def _counts(summary: Summary) -> dict[str, float]:
    """How much each key counts in a summary."""
    described = Counter(_whole_keys(summary.description))
    counts = {key: 1 + math.log(count) for key, count in described.items()}
    for key in dict.fromkeys(_whole_keys(summary.name)):
        counts[key] = counts.get(key, 0) + _NAME_WEIGHT
    for key in counts:
        if " " in key:
            counts[key] *= _PHRASE_WEIGHT
        elif len(key) == 1:
            counts[key] *= _LETTER_WEIGHT
    return counts


def _families(summaries: Sequence[Summary]) -> list[str]:
    """Each one's plugin, or else a first word that several names share, such as `git-`.

    Those of a family share words, but were written to be told apart.
    """
    signs = [each.plugin or each.name.partition("-")[0] + "-" for each in summaries]
    sizes = Counter(signs)
    return [
        sign if each.plugin or sizes[sign] >= _LEAST_FAMILY else ""
        for each, sign in zip(summaries, signs, strict=True)
    ]


def _proper_nouns(summaries: Sequence[Summary]) -> set[str]:
    """The keys of the words that mostly have capitals inside a sentence, as "Python" has."""
    written = Counter(word for each in summaries for word in _INNER_WORD.findall(each.description))
    balance = Counter[str]()
    for word, count in written.items():
        for key in _whole_keys(word)[:1]:
            balance[key] += -count if word.islower() else count
    return set(+balance)

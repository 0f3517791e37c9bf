"""Which texts would fit the same requests, judged by their words with no request given.

Two texts overlap when they share rare words, and more so when each speaks of what the other is
named for. That tells two guides to one subject from a family such as `ios-design` and
`android-design`, which share all but the word that matters.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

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
_LEAST_TOTAL = 100
"""Rarity is judged as among this many texts: among five, a word that two share is not common."""
_LEADING_KEYS = 10
_MOST_HOLDERS = 16
_MOST_CANDIDATES = 6
_UNNAMED_SHARE = 0.3
"""What is left of a likeness when neither text speaks of the other's name."""
_FAMILY_SHARE = 0.6
_LEAST_STRENGTH = 0.15
_MOST_WORDS = 4


class Summary(NamedTuple):
    name: str
    description: str
    family: str = ""
    """Texts of one family were written to be told apart, so their likeness counts less."""


class Overlap(NamedTuple):
    strength: float
    """From 0 to 1."""
    first: int
    second: int


class _Profile(NamedTuple):
    weights: dict[str, float]
    """Of each key, scaled to a length of 1."""
    name: dict[str, float]
    """Each word's share of the name."""


class Overlaps:
    """Summaries, given by their positions. Each is compared with only a few, so time is linear."""

    def __init__(self, summaries: Sequence[Summary]) -> None:
        self._summaries = summaries
        counts = list(map(_counts, summaries))
        spreads = Counter(key for each in counts for key in each)
        total = max(len(summaries), _LEAST_TOTAL)
        rarities = {key: math.log(1 + total / spread) for key, spread in spreads.items()}
        self._profiles = [
            _profile(summary, each, rarities)
            for summary, each in zip(summaries, counts, strict=True)
        ]
        self._leading = [
            heapq.nlargest(
                _LEADING_KEYS, (key for key in own if spreads[key] > 1), key=own.__getitem__
            )
            for own, _ in self._profiles
        ]

    def likely(self) -> list[Overlap]:
        """The pairs that likely fit the same requests, the strongest first."""
        found = (Overlap(self._strength(*pair), *pair) for pair in set(self._candidates()))
        strong = (each for each in found if each.strength >= _LEAST_STRENGTH)
        return sorted(strong, key=lambda each: (-each.strength, each.first, each.second))

    def shared_words(self, first: int, second: int) -> list[str]:
        """The words that count most in an overlap, as the first summary writes them."""
        own, other = self._profiles[first].weights, self._profiles[second].weights
        summary = self._summaries[first]
        text = f"{_described(summary)} {normalised(summary.name)}"
        shared = [term for term in terms(text) if term.key in other and term.weight >= 1]
        ranked = sorted(
            {term.key for term in shared}, key=lambda key: (-own[key] * other[key], key)
        )
        best = ranked[:_MOST_WORDS]
        return list(written_words(text, (term for term in shared if term.key in best)))[
            :_MOST_WORDS
        ]

    def _candidates(self) -> Iterator[tuple[int, int]]:
        """For each summary, the few that share most of its leading keys."""
        holders: dict[str, list[tuple[float, int]]] = defaultdict(list)
        for at, leading in enumerate(self._leading):
            for key in leading:
                holders[key].append((self._profiles[at].weights[key], at))
        strongest = {key: heapq.nlargest(_MOST_HOLDERS, each) for key, each in holders.items()}
        for at, leading in enumerate(self._leading):
            sums: dict[int, float] = defaultdict(float)
            for key in leading:
                weight = self._profiles[at].weights[key]
                for theirs, other in strongest[key]:
                    sums[other] += weight * theirs
            sums.pop(at, None)
            for other in heapq.nlargest(_MOST_CANDIDATES, sums, key=sums.__getitem__):
                yield min(at, other), max(at, other)

    def _strength(self, first: int, second: int) -> float:
        own, other = self._profiles[first], self._profiles[second]
        shared = own.weights.keys() & other.weights.keys()
        likeness = math.fsum(own.weights[key] * other.weights[key] for key in shared)
        named = (_name_share(own, other) + _name_share(other, own)) / 2
        strength = likeness * (_UNNAMED_SHARE + (1 - _UNNAMED_SHARE) * named)
        family = self._summaries[first].family
        if family and family == self._summaries[second].family:
            return strength * _FAMILY_SHARE
        return strength


def _described(summary: Summary) -> str:
    return without_exclusions(normalised(summary.description[:_LONGEST_TEXT]))


def _whole_keys(text: str) -> list[str]:
    """The keys less first letters, which would make "database" a rival of "dataviz"."""
    return [key for key in keys(text) if not key.endswith(OPENING_MARK)]


def _counts(summary: Summary) -> dict[str, float]:
    """How much each key counts in a summary."""
    described = Counter(_whole_keys(_described(summary)))
    counts = {key: 1 + math.log(count) for key, count in described.items()}
    for key in dict.fromkeys(_whole_keys(normalised(summary.name))):
        counts[key] = counts.get(key, 0) + _NAME_WEIGHT
    return {key: count * (_PHRASE_WEIGHT if " " in key else 1) for key, count in counts.items()}


def _profile(summary: Summary, counts: dict[str, float], rarities: dict[str, float]) -> _Profile:
    weights = {key: count * rarities[key] for key, count in counts.items()}
    length = math.hypot(*weights.values())
    name = {
        key: rarities[key] ** 2 for key in _whole_keys(normalised(summary.name)) if " " not in key
    }
    whole = sum(name.values())
    return _Profile(
        {key: weight / length for key, weight in weights.items()},
        {key: weight / whole for key, weight in name.items()},
    )


def _name_share(named: _Profile, other: _Profile) -> float:
    """How much of one summary's name the other speaks of."""
    return sum(share for key, share in named.name.items() if key in other.weights)

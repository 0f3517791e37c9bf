"""BM25 over a name and a description, as an inverted index."""

import math
import re
from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from skill_studio.triggers.lexical.words import (
    OPENING_MARK,
    Term,
    keys,
    normalised,
    terms,
    without_exclusions,
    written_words,
)

_STEPS = 1_024
_SATURATION = 2.5
_LENGTH_EFFECT = 0.85
_LEAST_RELATIVE_LENGTH = 0.3
_MOST_RELATIVE_LENGTH = 3.0
_SHORTEST_USUAL_BYTES = 300
"""A floor for the usual length, so that a thorough text among terse ones is not diluted."""
_NAME_WEIGHT = 2.0
_LAST_WORD_WEIGHT = 0.7
"""The weight of a prompt's last word against its first: people say what they want first."""
_COMMAND_WEIGHT = 4.0
_COMMAND = re.compile(r"(?<![\w/.:~-])/(?:[\w.-]{1,64}:){0,4}([\w-]{1,128})(?![\w/:-]|\.\w)")


class Text(NamedTuple):
    names: tuple[str, ...]
    description: str


class WeightedRequest(NamedTuple):
    text: str
    terms: list[Term]
    weights: dict[str, float]


class Scorer:
    def __init__(self, texts: Sequence[Text], whole: int) -> None:
        """Index the texts. Those after the first `whole` are cut copies, and add to no spread."""
        self._texts = texts
        self._total = whole
        self._postings: dict[str, array[int]] = defaultdict(lambda: array("I"))
        """The texts that have each key: each a position, with the strength in the low bits."""
        counted = [len(text.description.encode(errors="replace")) for text in texts[:whole]]
        usual = max(sum(counted) / max(sum(map(bool, counted)), 1), _SHORTEST_USUAL_BYTES)
        for at, text in enumerate(texts):
            for key, count in _counts(text, usual).items():
                strength = int(_STEPS * count / (count + _SATURATION))
                self._postings[key].append(at * _STEPS + strength)

    def query(self, prompt: str) -> WeightedRequest:
        text = normalised(prompt)
        found = list(terms(text))
        for command in _COMMAND.finditer(text):
            found.append(Term(f"/{command[1].lower()}", _COMMAND_WEIGHT, *command.span()))
        weights: dict[str, float] = {}
        for key, weight, start, _ in found:
            if key not in weights:
                spread = max(self.spread(key), 1)
                rarity = math.log(1 + (max(self._total, spread) - spread + 0.5) / (spread + 0.5))
                earliness = 1 - (1 - _LAST_WORD_WEIGHT) * start / len(text)
                weights[key] = weight * rarity * earliness
        return WeightedRequest(text, found, weights)

    def scores(self, query: WeightedRequest) -> list[float]:
        """Each text's score.

        First letters only add to a match: alone, "database" would find "dataviz".
        """
        sure = [0.0] * len(self._texts)
        alike = [0.0] * len(self._texts)
        for key, weight in query.weights.items():
            scores = alike if key.endswith(OPENING_MARK) else sure
            step = weight / _STEPS
            for posting in self._postings.get(key, ()):
                scores[posting // _STEPS] += step * (posting % _STEPS)
        return [score and score + more for score, more in zip(sure, alike, strict=True)]

    def score(self, query: WeightedRequest, at: int) -> float:
        """The score of one text that is known to match, as `scores` would give it."""
        total = 0.0
        for key, weight in query.weights.items():
            postings = self._postings.get(key, ())
            found = bisect_left(postings, at * _STEPS)
            if found < len(postings) and postings[found] // _STEPS == at:
                total += weight / _STEPS * (postings[found] % _STEPS)
        return total

    def strengths(self, key: str) -> Iterator[tuple[int, int]]:
        """The position of each text that has the key, and the key's strength there."""
        return (divmod(posting, _STEPS) for posting in self._postings.get(key, ()))

    def spread(self, key: str) -> int:
        """How many whole texts have the key."""
        return bisect_left(self._postings.get(key, ()), self._total * _STEPS)

    def matched_words(self, query: WeightedRequest, at: int) -> tuple[str, ...]:
        """The prompt's own words that a text shares, in the prompt's order."""
        own = _counts(self._texts[at], 1.0)
        shared = [
            term for term in query.terms if term.key in own and not term.key.endswith(OPENING_MARK)
        ]
        whole = [term for term in shared if term.weight >= 1]
        return written_words(query.text, whole or shared)


def _counts(text: Text, usual_length: float) -> dict[str, float]:
    """How much each key counts in a text.

    A name counts the same whatever the description's length, so losing that never helps.
    """
    length = len(text.description.encode(errors="replace")) / usual_length
    length = min(max(length, _LEAST_RELATIVE_LENGTH), _MOST_RELATIVE_LENGTH)
    dilution = 1 - _LENGTH_EFFECT + _LENGTH_EFFECT * length
    described, name_keys = _keys_of(text)
    counts = {key: count / dilution for key, count in described.items()}
    for key in name_keys:
        counts[key] = counts.get(key, 0) + _NAME_WEIGHT
    return counts


# While one description is edited, all the others are scored again and again.
@lru_cache(maxsize=2_500)
def _keys_of(text: Text) -> tuple[Counter[str], tuple[str, ...]]:
    """The keys of a text's description, and those of its names."""
    described = Counter(keys(without_exclusions(normalised(text.description))))
    name_keys = []
    for name in map(normalised, text.names):
        command = "/" + name.rpartition(":")[2].lower()
        name_keys += [*keys(name), command]
    return described, tuple(dict.fromkeys(name_keys))

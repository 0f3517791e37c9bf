"""One text's place for a prompt, quickly enough to ask for every test of every skill.

A prompt of rare words visits only the texts that have them. For common words, all the texts'
scores lie side by side in one long integer, so that one addition serves them all.
"""

import sys
from array import array
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from skill_studio.triggers.lexical.scoring import Scorer, WeightedRequest
from skill_studio.triggers.lexical.words import OPENING_MARK

_SLOT_TYPE = "I"
_SLOT_BYTES = 4
_TOP_BIT = 31
_WHOLE_WEIGHT = 2_000_000
"""What a prompt's weights are scaled to. Times the greatest strength, it is below the top bit."""
_COMMON_SHARE = 0.02
_REMEMBERED_KEYS = 1_024


class Placing(NamedTuple):
    place: int | None
    """Its place, behind any text that it ties with; `None` if it does not match."""
    rival: int | None
    """The position of the best other text."""


class Competition:
    """The texts that compete, given by their positions in the scorer.

    A text's slot is its index in `positions`. Of equals, the first slot is the rival.
    """

    def __init__(self, scorer: Scorer, positions: Sequence[int]) -> None:
        self._scorer = scorer
        self._positions = positions
        self._slots = {at: slot for slot, at in enumerate(positions)}
        self._common_from = _COMMON_SHARE * len(positions)
        self._packed_strengths = lru_cache(_REMEMBERED_KEYS)(self._pack_strengths)
        self._top_bits = self._packed(dict.fromkeys(range(len(positions)), 1 << _TOP_BIT))
        self._low_bits = self._top_bits - (self._top_bits >> _TOP_BIT)

    def outcome(self, query: WeightedRequest, own: int | None) -> Placing:
        scale = _WHOLE_WEIGHT / (sum(query.weights.values()) or 1)
        weights = {key: max(round(weight * scale), 1) for key, weight in query.weights.items()}
        if any(map(self._is_common, weights)):
            slots, scores = self._every_score(weights)
        else:
            slots, scores = self._matching_scores(weights)
        own_score = 0
        if own is not None and self._slots[own] in slots:
            own_index = slots.index(self._slots[own])
            own_score = scores[own_index]
            scores[own_index] = 0
        best = max(scores, default=0)
        rival = self._positions[slots[scores.index(best)]] if best else None
        if not own_score:
            return Placing(None, rival)
        ahead = 0 if best < own_score else sum(map(own_score.__le__, scores))
        return Placing(ahead + 1, rival)

    def _is_common(self, key: str) -> bool:
        return self._scorer.spread(key) > self._common_from

    def _matching_scores(self, weights: Mapping[str, int]) -> tuple[Sequence[int], list[int]]:
        sure, alike = map(self._sums, _by_certainty(weights))
        slots = sorted(slot for slot, score in sure.items() if score)
        return slots, [sure[slot] + alike[slot] for slot in slots]

    def _every_score(self, weights: Mapping[str, int]) -> tuple[Sequence[int], list[int]]:
        sure, alike = map(self._packed_sums, _by_certainty(weights))
        # Adding the low bits carries into the top bit of each slot that is not zero.
        matching = (sure + self._low_bits) & self._top_bits
        total = sure + (alike & (matching - (matching >> _TOP_BIT)))
        packed = total.to_bytes(_SLOT_BYTES * len(self._positions), sys.byteorder)
        return range(len(self._positions)), array(_SLOT_TYPE, packed).tolist()

    def _sums(self, weights: Mapping[str, int]) -> Counter[int]:
        """The score of each text that has any of the keys, by slot."""
        sums = Counter[int]()
        for key, weight in weights.items():
            for at, strength in self._scorer.strengths(key):
                if at in self._slots:
                    sums[self._slots[at]] += weight * strength
        return sums

    def _packed_sums(self, weights: Mapping[str, int]) -> int:
        rare = {key: weight for key, weight in weights.items() if not self._is_common(key)}
        total = self._packed(self._sums(rare))
        for key in weights.keys() - rare.keys():
            total += weights[key] * self._packed_strengths(key)
        return total

    def _pack_strengths(self, key: str) -> int:
        return self._packed(self._sums({key: 1}))

    def _packed(self, by_slot: Mapping[int, int]) -> int:
        packed = array(_SLOT_TYPE, [0]) * len(self._positions)
        for slot, value in by_slot.items():
            packed[slot] = value
        return int.from_bytes(packed, sys.byteorder)


def _by_certainty(weights: Mapping[str, int]) -> tuple[dict[str, int], dict[str, int]]:
    """The weights of whole words, and those of first letters, which only add to a match."""
    alike = {key: weight for key, weight in weights.items() if key.endswith(OPENING_MARK)}
    sure = {key: weight for key, weight in weights.items() if key not in alike}
    return sure, alike

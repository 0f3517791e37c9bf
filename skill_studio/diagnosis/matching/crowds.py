"""One text's place for a prompt, without a visit to every text.

Texts that have a prompt's common words equally strongly form a crowd, which is scored once.
Only those that have one of its rare words are scored singly.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from skill_studio.diagnosis.matching.scoring import Query, Scorer
from skill_studio.diagnosis.matching.words import OPENING_MARK

_FEWEST_IN_COMMON = 32
_COMMON_SHARE = 0.03
_REMEMBERED_KEY_SETS = 256

Profile = tuple[tuple[str, float], ...]
"""The keys that a text has, each with its strength there."""


class Outcome(NamedTuple):
    place: int
    """Behind any text that it ties with. It means nothing when `score` is 0."""
    score: float
    rival: int | None
    rival_score: float


class _Crowds(NamedTuple):
    profiles: dict[int, Profile]
    members: dict[Profile, list[int]]


class Field:
    """The texts that compete, by position. Of equals, the first in `runners` is the rival."""

    def __init__(self, scorer: Scorer, runners: Sequence[int]) -> None:
        self._scorer = scorer
        self._turns = {at: turn for turn, at in enumerate(runners)}
        self._common_from = max(_FEWEST_IN_COMMON, _COMMON_SHARE * len(runners))
        self._crowds = lru_cache(_REMEMBERED_KEY_SETS)(self._gathered)

    def outcome(self, query: Query, own: int | None) -> Outcome:
        common = [key for key in query.weights if self._scorer.spread(key) >= self._common_from]
        rare = [key for key in query.weights if key not in common]
        crowds = self._crowds(tuple(sorted(common)))
        crowd_scores = {profile: _score(query, profile) for profile in crowds.members}
        single_scores = {
            at: _score(query, crowds.profiles.get(at, ()) + profile)
            for at, profile in self._profiles(rare).items()
        }

        def crowd_score(at: int) -> float:
            return crowd_scores.get(crowds.profiles.get(at, ()), 0.0)

        def score(at: int) -> float:
            return single_scores.get(at) or crowd_score(at)

        own_score = 0.0 if own is None else score(own)
        place = sum(crowd_score(at) < own_score <= score(at) for at in single_scores)
        contenders = list(single_scores)
        for profile, members in crowds.members.items():
            # The first of a crowd may be the text itself.
            contenders += members[:2]
            if crowd_scores[profile] >= own_score:
                place += len(members)
        others = (at for at in contenders if at != own and score(at))
        rival = max(others, key=lambda at: (score(at), -self._turns[at]), default=None)
        return Outcome(place, own_score, rival, 0.0 if rival is None else score(rival))

    def _profiles(self, keys: Sequence[str]) -> dict[int, Profile]:
        profiles: dict[int, Profile] = {}
        for key in keys:
            for at, strength in self._scorer.strengths(key):
                if at in self._turns:
                    profiles[at] = (*profiles.get(at, ()), (key, strength))
        return profiles

    def _gathered(self, keys: tuple[str, ...]) -> _Crowds:
        profiles = self._profiles(keys)
        members: dict[Profile, list[int]] = defaultdict(list)
        for at in sorted(profiles, key=self._turns.__getitem__):
            members[profiles[at]].append(at)
        return _Crowds(profiles, members)


def _score(query: Query, profile: Profile) -> float:
    """As `Scorer.scores` has it: first letters only add to a match."""
    sure = 0.0
    alike = 0.0
    for key, strength in profile:
        if key.endswith(OPENING_MARK):
            alike += query.weights[key] * strength
        else:
            sure += query.weights[key] * strength
    return sure + alike if sure else 0.0

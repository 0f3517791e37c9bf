"""Rivals: different skills that fit the same requests, and the ways to settle a pair."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Kind, Skill, Tier
from skill_studio.diagnosis.rules.copies import look_alikes
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.levels import has_own_switch
from skill_studio.engine.ruleset import OFF
from skill_studio.evidence.counts import use_of
from skill_studio.services.remedies.remedy import Remedy
from skill_studio.services.switch import plugin_plan, plugins_of, switch_plan
from skill_studio.triggers.lexical.overlap import Overlaps, Summary

_MOST_PAIRS = 50
_MOST_PAIRS_OF_A_SKILL = 3


class RivalPair(NamedTuple):
    first: Skill
    second: Skill
    reason: str
    """What they share, such as "the same description"."""


def find_rivals(catalog: Catalog) -> list[RivalPair]:
    """The likely rivals among the offered skills, the strongest first. It is an estimate."""
    pairs: dict[frozenset[str], RivalPair] = {}
    shown = Counter[str]()
    for pair in chain(_copies(catalog), _overlapping(catalog)):
        names = frozenset((pair.first.name, pair.second.name))
        is_new = len(names) == 2 and names not in pairs
        if is_new and all(shown[name] < _MOST_PAIRS_OF_A_SKILL for name in names):
            pairs[names] = pair
            shown.update(names)
            if len(pairs) == _MOST_PAIRS:
                break
    return list(pairs.values())


def _copies(catalog: Catalog) -> Iterator[RivalPair]:
    for skill_id, (other, sign) in look_alikes(catalog).items():
        yield RivalPair(catalog.by_id[skill_id], other, sign)


def _overlapping(catalog: Catalog) -> Iterator[RivalPair]:
    # One skill stands for all with its description, or their words would no longer look rare.
    by_text: dict[str, Skill] = {}
    for skill in catalog.skills:
        if skill.state.is_offered and skill.kind is not Kind.SERVER:
            by_text.setdefault(catalog.rules.lister.whole_text(skill), skill)
    skills = list(by_text.values())
    overlaps = Overlaps(
        [
            Summary(skill.name.rpartition(":")[2], text, skill.root.group)
            for text, skill in by_text.items()
        ]
    )
    for _, first, second in overlaps.likely():
        if not (skills[first].tier is skills[second].tier is Tier.BUNDLED):
            words = ", ".join(overlaps.shared_words(first, second))
            yield RivalPair(skills[first], skills[second], f"both speak of {words}")


def rival_remedies(catalog: Catalog, pair: RivalPair) -> list[Remedy]:
    """What the agent allows for a pair: the least harmful first, and the less used skill first."""
    remedies = []
    for skill in sorted(pair[:2], key=lambda each: use_of(catalog, each).times):
        with suppress(StudioError):
            if has_own_switch(catalog, skill):
                remedies.append(
                    Remedy(f"Switch off {skill.name}", "", switch_plan(catalog, [skill], OFF))
                )
            else:
                plugins = plugins_of(catalog, [skill])
                remedies.append(
                    Remedy(
                        f"Switch off {skill.root.group}", "", plugin_plan(catalog, plugins, False)
                    )
                )
    return remedies

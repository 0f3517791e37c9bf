"""The requests that a rewrite is judged on: the skill's own, and those of the skills near it."""

from collections import defaultdict
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from skill_studio.changes.targets import read_only_reason
from skill_studio.core.errors import StudioError
from skill_studio.core.secrets import redact_text
from skill_studio.core.skill import Skill
from skill_studio.engine.catalog import Catalog
from skill_studio.services.rivals import find_rivals
from skill_studio.sources.evals import EvalsFault, Trigger, read_triggers
from skill_studio.triggers.lexical.ranking import Index

MOST_MISSED = 10
_FEWEST_OF_OTHERS = 8
_NEAREST = 8
_TESTS_IN_A_TURN = 4


class CaseKind(StrEnum):
    TEST = "test"
    HELD_OUT = "held-out"
    """One of its own tests that the model does not see when it rewrites."""
    MISSED = "missed"
    RIVAL = "rival"


class RewriteCase(NamedTuple):
    kind: CaseKind
    skill: Skill
    """The skill that it should, or should not, reach."""
    trigger: Trigger


def own_cases(catalog: Catalog, skill: Skill, missed: Sequence[str]) -> list[RewriteCase]:
    """Its tests, and the first missed requests that are no test. A broken file of tests raises."""
    found = _read(skill)
    _require_sound(catalog, found)
    cases: dict[str, RewriteCase] = {}
    for test in _tests(found):
        cases.setdefault(test.prompt.strip(), RewriteCase(CaseKind.TEST, skill, test))
    requests = dict.fromkeys(filter(None, map(str.strip, missed)))
    for request in [each for each in requests if each not in cases][:MOST_MISSED]:
        cases[request] = RewriteCase(CaseKind.MISSED, skill, Trigger(request, True, Path()))
    return list(cases.values())


class Neighbours(NamedTuple):
    """The other listed skills, the nearest first."""

    rivals: list[Skill]
    others: list[Skill]


def neighbours_of(catalog: Catalog, skill: Skill, own: Sequence[RewriteCase]) -> Neighbours:
    """Its rivals are those with a like description, and those that fit its requests best."""
    index = Index(catalog)
    rivals = {each.id for pair in find_rivals(catalog) if skill in pair[:2] for each in pair[:2]}
    nearness: dict[str, float] = defaultdict(float)
    for text in (skill.description, *(case.trigger.prompt for case in own)):
        matches = [each for each in index.match(text).matches if each.skill.id != skill.id]
        rivals.update(each.skill.id for each in matches[:1] if not each.is_weak)
        for place, match in enumerate(matches, 1):
            nearness[match.skill.id] += 1 / place
    listed = [each for each in catalog.skills if each.state.is_listed and each.name != skill.name]
    listed.sort(key=lambda each: -nearness[each.id])
    return Neighbours(
        [each for each in listed if each.id in rivals],
        [each for each in listed if each.id not in rivals],
    )


class OthersCases(NamedTuple):
    asked: list[RewriteCase]
    unasked: int
    """How many tests of other skills are left out."""
    broken: list[str]
    """A sentence for each of their files of tests that cannot be read."""


def others_cases(catalog: Catalog, neighbours: Neighbours, room: int) -> OthersCases:
    """The tests of other skills, as far as there is room: the rivals' first, and a few in turn.

    A broken file of a near skill raises if the user can mend it.
    """
    near = {skill.id for skill in (*neighbours.rivals, *neighbours.others[:_NEAREST])}
    cases: list[RewriteCase] = []
    broken = []
    for skills in neighbours:
        turns = []
        for skill in skills:
            found = _read(skill)
            if skill.id in near and not read_only_reason(catalog, skill):
                _require_sound(catalog, found)
            broken += _faults(catalog, found)
            # Only a request that should reach a skill can be taken from it.
            tests = sorted(_tests(found), key=lambda test: not test.should_trigger)
            for number, test in enumerate(tests):
                turn = (not test.should_trigger, number // _TESTS_IN_A_TURN)
                turns.append((turn, RewriteCase(CaseKind.RIVAL, skill, test)))
        cases += [case for _, case in sorted(turns, key=lambda each: each[0])]
    asked = cases[: max(room, _FEWEST_OF_OTHERS)]
    return OthersCases(asked, len(cases) - len(asked), broken)


def _faults(catalog: Catalog, found: Sequence[Trigger | EvalsFault]) -> list[str]:
    faults = (each for each in found if isinstance(each, EvalsFault))
    return [f"{catalog.world.pretty(fault.path)} {fault.text}." for fault in faults]


def _require_sound(catalog: Catalog, found: Sequence[Trigger | EvalsFault]) -> None:
    if faults := _faults(catalog, found):
        raise StudioError(f"{faults[0]} Mend that first.")


def _read(skill: Skill) -> list[Trigger | EvalsFault]:
    return list(dict.fromkeys(read_triggers(skill.folder))) if skill.folder else []


def _tests(found: Sequence[Trigger | EvalsFault]) -> list[Trigger]:
    tests = (each for each in found if isinstance(each, Trigger))
    return [test._replace(prompt=redact_text(test.prompt)) for test in tests]

"""The trigger tests whose result a change turns round."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from skill_studio.core.skill import Skill
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.evals import EVALS_FOLDER


class Flip(NamedTuple):
    name: str
    prompt: str
    should_trigger: bool
    passes: bool
    """Now. At the commit it was the opposite."""
    rival: str


def _has_tests(skill: Skill) -> bool:
    """By strings, since it is asked of thousands."""
    folder = str(skill.path or "").rpartition(os.sep)[0]
    return bool(folder) and os.path.isdir(f"{folder}{os.sep}{EVALS_FOLDER}")


def flipped_tests(before: Catalog, now: Catalog) -> Iterator[Flip]:
    """Those of today's tests that pass with one listing and fail with the other."""
    pairs = []
    for name, new in now.furthest_copies.items():
        old = before.furthest_copies.get(name)
        if old and _has_tests(new):
            pairs.append((old._replace(path=new.path), new))
    if not pairs:
        return
    from skill_studio.triggers.suite import run_triggers

    earlier = run_triggers(before, [old for old, _ in pairs]).suites
    later = run_triggers(now, [new for _, new in pairs]).suites
    for old_suite, suite in zip(earlier, later, strict=True):
        for was, result in zip(old_suite.results, suite.results, strict=True):
            if was.passed != result.passed:
                rival = result.standing.rival
                yield Flip(
                    suite.skill.name,
                    result.trigger.prompt,
                    result.trigger.should_trigger,
                    result.passed,
                    rival.skill.name if rival else "",
                )

"""Comparing what the model is sent now with what it was sent at a commit."""

from collections.abc import Callable

from skill_studio.diagnosis.diff.regressions import CommitComparison, compare
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.past import nested_walk, past_of
from skill_studio.engine.ruleset import RuleSet
from skill_studio.sources.commit import difference_from
from skill_studio.sources.repository import Walk
from skill_studio.sources.world import World


def compare_with_commit(
    world: World, rules: RuleSet, ref: str, load: Callable[[Walk], Catalog]
) -> CommitComparison:
    """What changed since `ref`. `load` gives today's catalog, with git's nested folders."""
    difference = difference_from(world, ref)
    now = load(nested_walk(world, rules, difference))
    with past_of(now, difference) as past:
        return compare(past, now)

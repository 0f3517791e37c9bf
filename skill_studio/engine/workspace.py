"""From a world to its catalog."""

from collections.abc import Mapping
from pathlib import Path

from skill_studio.engine.catalog import Catalog
from skill_studio.engine.ruleset import RuleSet
from skill_studio.engine.served import with_served
from skill_studio.engine.survey import Extras
from skill_studio.sources.reader import Reader
from skill_studio.sources.repository import Walk, find_holders
from skill_studio.sources.world import World


def load(
    world: World,
    rules: RuleSet,
    extras: Extras,
    previous: Catalog | None = None,
    drafts: Mapping[Path, bytes] | None = None,
) -> Catalog:
    """Files that are unchanged since `previous` are not parsed again. `drafts` stand in for files on disk."""
    reader = Reader(previous.reader if previous else None, drafts)
    return Catalog.of(
        rules, with_served(rules, rules.scanner.survey(world, reader, extras)), reader
    )


def walk_for(world: World, rules: RuleSet, *, into_ignored: bool = False) -> Walk:
    folder = rules.scanner.nested_folder
    return find_holders(world, folder, into_ignored=into_ignored) if folder else Walk()

"""The work behind an open app: at its start, and with each load.

The first frame needs little of it, so each function imports what it uses.
"""

import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from skill_studio.core.errors import StudioError
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.sets import set_files
from skill_studio.sources.world import World

if TYPE_CHECKING:
    from skill_studio.evidence.observation import Observation


def starting_catalog(
    on_disk: Catalog, observation: "Observation | None", levels: Mapping[str, str]
) -> tuple[Catalog, str]:
    """The catalog with the levels being tried, or else with what the installed agent listed.

    The text says why the levels no longer apply, and is empty if they do.
    """
    refusal = ""
    if levels:
        from skill_studio.services.what_if import what_if

        present = {key: level for key, level in levels.items() if key in on_disk.by_id}
        try:
            return what_if(on_disk, present), ""
        except StudioError as error:
            refusal = str(error)
    if observation is None:
        return on_disk, refusal
    from skill_studio.evidence.basis import with_observed

    return with_observed(on_disk, observation), refusal


def matching_set(catalog: Catalog) -> str:
    """The name of a saved set that the settings agree with; empty if there is none."""
    if not set_files(catalog.world):
        return ""
    from skill_studio.services.sets import set_in_use

    return set_in_use(catalog)


def has_changes(world: World) -> bool:
    from skill_studio.changes.journal.entries import Journal

    return bool(Journal(world).numbers())


def recover_at_start(world: World) -> str | None:
    """Take back an interrupted change, if there is one, and say how that went."""
    from skill_studio.services.applying import recover

    try:
        return recover(world)
    except StudioError as error:
        return str(error)


def release_freed_memory() -> None:
    """Have glibc give back what loading and linting freed: it keeps megabytes for each thread."""
    if sys.platform == "linux":
        import ctypes

        # Other C libraries have no such call.
        with suppress(AttributeError):
            ctypes.CDLL(None).malloc_trim(0)

"""What is different now from the last conversation. Only the start of one log is read."""

from pathlib import Path
from typing import NamedTuple

from skill_studio.engine.catalog import Catalog
from skill_studio.evidence.log_differences import LogDifference, differences
from skill_studio.sources.logs.index import last_opening, opening_places
from skill_studio.sources.logs.tail import Stamp, stamp_of


class SinceLast(NamedTuple):
    conversation_id: str
    when: float
    changes: tuple[LogDifference, ...]
    """Those that nothing explains come first."""


def since_last(catalog: Catalog) -> SinceLast | None:
    """`None` when no listing is logged for this folder."""
    if catalog.rules.logs is None:
        return None
    log = last_opening(catalog.rules.logs(catalog.world), catalog.world.cwd)
    if log is None or log.first_listing is None:
        return None
    changes = differences(catalog, log.first_listing, log.model)
    return SinceLast(log.path.stem, log.started, tuple(changes))


def log_stamps(catalog: Catalog) -> dict[Path, Stamp]:
    """While these hold, `since_last` reads the same conversation."""
    if catalog.rules.logs is None:
        return {}
    places = opening_places(catalog.rules.logs(catalog.world), catalog.world.cwd)
    return {place: stamp_of(place) for place in places}


def release_note(catalog: Catalog, how_to_verify: str = "skill-studio verify") -> str:
    """Empty unless the newest log is of another release than the rules."""
    about = catalog.rules.about
    release = catalog.survey.other_release
    if not release or not about.is_current:
        return ""
    return (
        f"Your logs are from {about.title} {release}, and our rules were {about.basis}. "
        f"Check them with {how_to_verify}."
    )

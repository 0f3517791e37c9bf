"""How the skills that were found become those that are listed. The parts add up."""

from collections import Counter
from typing import NamedTuple

from skill_studio.core.skill import Kind, State
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.per_catalog import per_catalog

NOT_OFFERED = (State.USER_ONLY, State.OFF, State.UNKNOWN, State.NOT_LOADED)


class Funnel(NamedTuple):
    found: int
    duplicates: int
    not_offered: int
    standby: int
    """With the undiscovered."""
    listed: int
    name_only: int
    """How many of the listed have no description."""


@per_catalog
def funnel(catalog: Catalog) -> Funnel:
    # A server has a row of its own, and is never listed itself.
    states = Counter(
        State.OFF if skill.kind is Kind.SERVER else skill.state for skill in catalog.skills
    )
    return Funnel(
        found=states.total(),
        duplicates=states[State.SHADOWED] + states[State.DUPLICATE],
        not_offered=sum(states[state] for state in NOT_OFFERED),
        standby=states[State.STANDBY] + states[State.UNDISCOVERED],
        listed=states[State.ACTIVE] + states[State.NAME_ONLY],
        name_only=states[State.NAME_ONLY],
    )

"""What an installed client was seen to offer, and whether that still holds."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from skill_studio.core.skill import Skill, Tier
from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.driver import ListedSkill, Omission
from skill_studio.engine.unplaced import without_unplaced


class Mismatch(StrEnum):
    """How an observed entry departs from the predicted one."""

    MISSING = "missing"
    UNEXPECTED = "unexpected"
    SWITCH = "switch"
    FILE = "file"
    ALIAS = "alias"
    LENGTH = "length"
    """One side has less of the same description."""
    TEXT = "text"
    ORDER = "order"


class ClientDifference(NamedTuple):
    name: str
    kind: Mismatch
    predicted: str | None
    observed: str | None
    """Each is the whole entry, or `None` where there is none."""
    reason: str


@dataclass(frozen=True, kw_only=True)
class Observation:
    """What a client offered at one time, and how that differs from the prediction."""

    client: str
    """The client's title, such as "Claude Code"."""
    version: str
    model: str
    when: float
    entries: tuple[ListedSkill, ...]
    differences: tuple[ClientDifference, ...]
    is_what_is_sent: bool
    """False for a client's own list of its skills, which proves only that they load."""
    limits: str
    omissions: tuple[Omission, ...] = ()
    fingerprint: str

    @property
    def is_complete(self) -> bool:
        """Whether nothing was left out that could hide a difference."""
        return not any(omission.is_gap for omission in self.omissions)

    @property
    def agrees(self) -> bool:
        return self.is_complete and not self.differences

    @property
    def source(self) -> str:
        return f"{self.client} {self.version}".strip()

    @property
    def summary(self) -> str:
        skills = plural(len(self.entries), "skill")
        if self.agrees:
            return f"{self.source} agrees with the prediction: {skills}."
        if not self.differences:
            return (
                f"{self.source} could be checked only in part: "
                f"no difference in the {skills} that it listed."
            )
        count = plural(len(self.differences), "difference")
        return f"{self.source} does not agree with the prediction: {count}."

    def entry(self, name: str) -> ListedSkill | None:
        return next((entry for entry in self.entries if entry.name == name), None)

    def holds_for(self, catalog: Catalog) -> bool:
        """Whether all that bears on the listing is unchanged in a conversation's first catalog."""
        disputed = {difference.name for difference in self.differences}
        return fingerprint(catalog, disputed) == self.fingerprint


def fingerprint(catalog: Catalog, disputed: Collection[str]) -> str:
    """A digest of what bears on the listing. A skill's body does not, nor does the clock."""
    catalog = without_unplaced(catalog)
    start = replace(catalog.world, now=0)
    settings = [(file.path, file.data, file.error) for file in catalog.survey.settings.files]
    skills = [_facts(skill) for skill in catalog.skills if _matters(skill, disputed)]
    facts = (catalog.rules.name, start, catalog.listing.budget, settings, skills)
    return hashlib.sha256(ascii(facts).encode()).hexdigest()


def _matters(skill: Skill, disputed: Collection[str]) -> bool:
    """Whether a skill counts for the fingerprint.

    What a log, a server or a deeper search adds to a catalog is no change on disk.
    """
    if skill.tier in (Tier.BUNDLED, Tier.MCP) or skill.root.is_nested:
        return False
    return skill.state.is_loaded or skill.name in disputed


def _facts(skill: Skill) -> tuple[object, ...]:
    fields = skill.header.frontmatter.values
    return (skill.id, skill.name, skill.real_path, skill.state, skill.description, fields)

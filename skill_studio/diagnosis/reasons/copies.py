"""Skills that compete with another copy."""

from collections.abc import Iterator

from skill_studio.core.skill import Skill
from skill_studio.diagnosis.finding import Finding
from skill_studio.diagnosis.rules.copies import rival_copies
from skill_studio.engine.catalog import Catalog


class Copies:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog

    def of(self, skill: Skill) -> Iterator[Finding]:
        return rival_copies(self.catalog, skill)

"""Installing skills from a folder, an archive or a repository."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from skill_studio.changes.install.impact import InstallImpact, impact
from skill_studio.changes.install.plan import conflicting, install_plan
from skill_studio.changes.plan import Plan
from skill_studio.core.progress import ProgressTracker
from skill_studio.core.skill import Tier
from skill_studio.diagnosis.review.report import ReviewedSkill, review
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.origins.address import Address, parse_address
from skill_studio.sources.origins.candidates import Candidate, Fetched, fetch
from skill_studio.sources.world import World


@dataclass(frozen=True, slots=True)
class InstallSource:
    """A source as the user gave it, checked and not yet read."""

    address: Address

    @classmethod
    def parse(
        cls, world: World, text: str, ref: str = "", path: str = "", zip_encoding: str = ""
    ) -> "InstallSource":
        return cls(parse_address(world, text, ref, path, zip_encoding))

    def read(
        self, catalog: Catalog, tracker: ProgressTracker, names: Sequence[str] = ()
    ) -> Fetched:
        """Its skills. With `names`, the others are listed and not read."""
        return fetch(catalog.world, self.address, catalog.rules.parser, tracker, names=names)


@dataclass(frozen=True)
class InstallProposal:
    """What installing the picked skills would do. The one question left is whether to replace."""

    catalog: Catalog
    fetched: Fetched
    picked: Sequence[Candidate]
    tier: Tier = Tier.PROJECT

    @cached_property
    def incoming(self) -> list[ReviewedSkill]:
        origin = self.fetched.origin
        return [ReviewedSkill(origin, each, review(self.catalog, each)) for each in self.picked]

    @cached_property
    def impact(self) -> InstallImpact:
        return impact(self.catalog, self.picked, self.tier)

    @property
    def is_refused(self) -> bool:
        """Whether a picked skill cannot be installed, so that there can be no plan."""
        return any(candidate.refusal for candidate in self.picked)

    @property
    def conflicts(self) -> list[str]:
        """The names of the skills whose folder holds something else."""
        return [candidate.name for candidate in conflicting(self.catalog, self.picked, self.tier)]

    def plan(self, *, replace: bool = False) -> Plan:
        """The plan. With `replace`, what is in the way goes to the trash."""
        return install_plan(self.catalog, self.fetched, self.picked, self.tier, replace=replace)

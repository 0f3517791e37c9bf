"""The state of things at a glance: the budget, who pays for it, and what needs a look."""

from collections.abc import Iterable
from typing import NamedTuple

from skill_studio.core.cause import Cause
from skill_studio.core.skill import Skill, Tier
from skill_studio.core.text import plural
from skill_studio.diagnosis.costs import Cost, costs
from skill_studio.diagnosis.finding import Finding
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.contests import left_out_of_listing

_OWN_TIERS = (Tier.USER, Tier.PROJECT)


class Problem(NamedTuple):
    skill: Skill | None
    """`None` for a fault of no one skill, such as a broken settings file."""
    subject: str
    finding: Finding

    @property
    def phrase(self) -> str:
        if self.finding.cause is Cause.OVER_BUDGET:
            return "in use, but cut"
        if self.finding.cause is Cause.SHADOWED:
            return "another copy hides it"
        return self.finding.code.replace("-", " ")


class Overview(NamedTuple):
    catalog: Catalog
    costs: list[Cost]
    """The dearest first."""
    problems: list[Problem]
    """The gravest of each skill, with those that matter most first."""
    left_out: int
    """How many skills the budget keeps out of the listing altogether."""

    @property
    def excess(self) -> int:
        listing = self.catalog.listing
        return max(listing.wanted - listing.budget, 0) if listing.budget else 0

    @property
    def paying(self) -> list[Cost]:
        return [cost for cost in self.costs if cost.wanted]

    @property
    def total(self) -> str:
        listing = self.catalog.listing
        if not listing.budget:
            return f"{listing.wanted:,} {listing.unit_word}, with no limit"
        return f"{listing.wanted:,} of {listing.budget:,} {listing.unit_word}"

    @property
    def losses(self) -> str:
        """Who pays for the excess; empty when nobody does."""
        cut = [entry for entry in self.catalog.listing.entries if entry.is_cut]
        bare = sum(not entry.text for entry in cut)
        clauses = []
        if bare == 1:
            clauses.append("1 skill loses its description")
        elif bare:
            clauses.append(f"{bare:,} skills lose their description")
        if len(cut) > bare:
            clauses.append(f"{plural(len(cut) - bare, 'description')} cut short")
        if self.left_out:
            clauses.append(f"{plural(self.left_out, 'skill')} left out")
        return ", ".join(clauses)

    @property
    def unused(self) -> str:
        """What switching off the plugins that were never used would save."""
        idle = [cost for cost in self.paying if cost.plugin and cost.uses == 0]
        if not idle:
            return ""
        wanted = sum(cost.wanted for cost in idle)
        return f"{wanted:,} go to {plural(len(idle), 'plugin')} with no skill in use"


def overview(catalog: Catalog, findings: Iterable[Finding]) -> Overview:
    left_out = len(left_out_of_listing(catalog))
    return Overview(catalog, costs(catalog), _gravest(catalog, findings), left_out)


def quick_findings(catalog: Catalog) -> list[Finding]:
    """The errors and warnings of `lint`, less those in the text of skills that others maintain."""
    from skill_studio.diagnosis.lint.checker import Linter

    findings = Linter(examined_tiers=_OWN_TIERS).lint(catalog)
    return [finding for finding in findings if finding.is_problem]


def needs_a_look(catalog: Catalog, finding: Finding) -> bool:
    """The budget's own lines speak for the many cut skills that nobody uses."""
    if finding.cause is not Cause.OVER_BUDGET:
        return True
    skill = catalog.by_id.get(finding.skill_id)
    return skill is not None and _is_used(catalog, skill)


def _gravest(catalog: Catalog, findings: Iterable[Finding]) -> list[Problem]:
    problems = []
    for finding in findings:
        skill = catalog.by_id.get(finding.skill_id)
        if not finding.skill_id:
            problems.append(Problem(None, catalog.world.pretty(finding.path or ""), finding))
        elif skill and needs_a_look(catalog, finding):
            problems.append(Problem(skill, skill.name, finding))
    by_subject: dict[str, Problem] = {}
    for problem in sorted(problems, key=lambda each: _urgency(catalog, each)):
        by_subject.setdefault(problem.finding.skill_id or problem.subject, problem)
    return list(by_subject.values())


def _is_used(catalog: Catalog, skill: Skill) -> bool:
    return catalog.survey.usage.get(skill.name, 0) > 0


def _urgency(catalog: Catalog, problem: Problem) -> tuple[object, ...]:
    """First what touches every skill, then what keeps one in use from the model, then by weight."""
    skill = problem.skill
    if skill is None:
        return (0, problem.finding.severity.rank)
    is_held_back = problem.finding.cause is skill.cause
    is_missed = is_held_back and _is_used(catalog, skill)
    is_own = skill.tier in _OWN_TIERS
    weight = problem.finding.severity.rank
    return (1, not is_missed, weight, not is_own, not is_held_back, skill.name)

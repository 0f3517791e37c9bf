"""Every cause for every skill."""

from collections.abc import Callable, Container, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from skill_studio.core.cause import Cause
from skill_studio.core.header import Document, Header
from skill_studio.core.skill import Kind, Skill, State, Tier
from skill_studio.diagnosis.causes import CAUSES
from skill_studio.diagnosis.finding import Finding
from skill_studio.diagnosis.lint.bulk import examine_in_bulk
from skill_studio.diagnosis.lint.examination import Examination, examine, examine_file
from skill_studio.diagnosis.lint.ignoring import project_ignores
from skill_studio.diagnosis.lint.silencing import unsilenced
from skill_studio.diagnosis.reasons.copies import Copies
from skill_studio.diagnosis.reasons.findings import Reasons
from skill_studio.diagnosis.rules.manifests import with_manifests
from skill_studio.diagnosis.rules.rule import lint_rules
from skill_studio.diagnosis.rules.subject import Circumstances, Placement, Subject, settings_only
from skill_studio.diagnosis.rules.versions import unraised_versions
from skill_studio.engine.catalog import Catalog


class _Kept(NamedTuple):
    """An examination, and what it was made from."""

    header: Header
    """Stands for the bytes: the reader hands back the same object while they stay the same."""
    placement: Placement
    examination: Examination


class Linter:
    """Lints catalogs. If one is kept between loads, only changed files are examined again."""

    def __init__(
        self,
        *,
        portable: bool = False,
        examined_tiers: Container[Tier] = tuple(Tier),
        give_way: Callable[[], object] | None = None,
    ) -> None:
        """The text of a skill in another tier is not examined, which saves reading it.

        `give_way` is called before each skill, and may wait for work that is more urgent.
        Without it, a large catalog is examined in bulk.
        """
        self._give_way = give_way
        self._examined_tiers = examined_tiers
        self._portable = portable
        self._context: tuple[object, ...] = ()
        self._kept: dict[str, _Kept] = {}

    def lint(self, catalog: Catalog, manifests: Sequence[Path] = ()) -> list[Finding]:
        """The faults of no one skill, then each skill's, less what the project ignores."""
        context = catalog.rules, settings_only(catalog.survey)
        # A copy, because a worker that is out of date may still be running.
        kept = {}
        if context == self._context:
            kept = {key: each for key, each in self._kept.items() if each.examination.links_hold()}
        checker = SkillChecker(catalog, portable=self._portable, kept=kept)
        ignored = project_ignores(catalog)
        findings = [*checker.problems(), *unraised_versions(catalog)]
        skills = [
            skill
            for skill in catalog.skills
            if skill.tier is not Tier.BUNDLED and not ignored.exclusion.covers(skill.path)
        ]
        if self._give_way is None and not kept:
            kept |= self._in_bulk(catalog, skills)
        for skill in skills:
            if self._give_way:
                self._give_way()
            if skill.tier in self._examined_tiers:
                findings += _own(checker, skill)
            else:
                findings += checker.of_state(skill)
        self._context = context
        self._kept = {key: each for key, each in kept.items() if key in catalog.by_id}
        findings = with_manifests(catalog, manifests, findings)
        heard = [_keeping_choices(found) for found in findings if not ignored.covers(found)]
        return [found.without_secrets() for found in (*ignored.faults, *heard)]

    def _in_bulk(self, catalog: Catalog, skills: list[Skill]) -> dict[str, _Kept]:
        tiers = [tier for tier in Tier if tier in self._examined_tiers]
        read = [skill for skill in skills if skill.tier in tiers and _is_read(skill)]
        found = examine_in_bulk(catalog, read, portable=self._portable, job=f"lint of {tiers}")
        return {
            skill.id: _Kept(skill.header, Placement.of(skill), found[skill.id])
            for skill in read
            if skill.id in found
        }


def lint(catalog: Catalog, *, portable: bool = False) -> list[Finding]:
    return Linter(portable=portable).lint(catalog)


def lint_draft(catalog: Catalog, skill: Skill, document: Document) -> list[Finding]:
    """What is wrong with unsaved text, by line. None has a fix, since no bytes are on disk."""
    description = document.header.description or skill.description
    draft = skill._replace(header=document.header, description=description)
    examination = examine(Subject(catalog.rules, Circumstances.of(catalog, draft), document, None))
    findings = unsilenced(examination.findings(catalog, draft), examination.silenced)
    ignored = project_ignores(catalog).codes
    heard = [found for found in findings if found.code not in ignored]
    return sorted(map(Finding.without_secrets, heard), key=lambda found: found.line or 0)


class SkillChecker:
    """Finds the causes of the skills of one catalog."""

    def __init__(
        self, catalog: Catalog, *, portable: bool = False, kept: dict[str, _Kept] | None = None
    ) -> None:
        self.catalog = catalog
        self._portable = portable
        self._kept = {} if kept is None else kept
        self._reasons = Reasons(catalog)
        self._survey = settings_only(catalog.survey)
        self._copies = Copies(catalog)

    def problems(self) -> Iterator[Finding]:
        return map(Finding.without_secrets, self._reasons.problems())

    def of_state(self, skill: Skill) -> Iterator[Finding]:
        """The findings for what the rule set noticed, with no look at the text."""
        if _is_foreign(skill):
            skill = skill._replace(notes=())
        return self._reasons.of(skill)

    def of(self, skill: Skill) -> list[Finding]:
        """All of a skill's findings, the gravest first."""
        findings = [*self._reasons.of(skill)]
        if _is_read(skill):
            in_text = self._examination(skill).findings(self.catalog, skill)
            findings += (found for found in in_text if not self._is_moot(skill, found))
        findings += self._copies.of(skill)
        if self._is_read_only(skill):
            findings = [_leaving_files_alone(found) for found in findings]
        return sorted(map(Finding.without_secrets, findings), key=lambda found: found.severity.rank)

    def unsuppressed_findings(self, skill: Skill) -> list[Finding]:
        """A skill's findings, less what the file's own comments ignore."""
        findings = self.of(skill)
        kept = self._kept.get(skill.id)
        if kept is None or not kept.examination.silenced:
            return findings
        own = [found for found in findings if found.path == skill.path]
        elsewhere = [found for found in findings if found.path != skill.path]
        return unsilenced(own, kept.examination.silenced) + elsewhere

    def _examination(self, skill: Skill) -> Examination:
        placement = Placement.of(skill)
        kept = self._kept.get(skill.id)
        if kept is None or kept.header is not skill.header or kept.placement != placement:
            kept = _Kept(skill.header, placement, self._examined(skill, placement))
            self._kept[skill.id] = kept
        return kept.examination

    def _examined(self, skill: Skill, placement: Placement) -> Examination:
        data: object = skill.content
        if skill.path:
            data = self.catalog.reader.read(skill.path)
        if not isinstance(data, bytes):
            return Examination()
        circumstances = Circumstances(placement, self._survey, self._portable)
        return examine_file(data, self.catalog.rules, circumstances, skill.header)

    def _is_moot(self, skill: Skill, found: Finding) -> bool:
        rule = lint_rules().get(found.cause)
        return bool(rule and rule.is_moot and rule.is_moot(self.catalog, skill, found))

    def _is_read_only(self, skill: Skill) -> bool:
        """Whether it is an administrator's, or in a cache that the next update overwrites."""
        if skill.tier is not Tier.PLUGIN:
            return skill.tier is Tier.MANAGED
        roots = self.catalog.survey.roots
        caches = [root.path for root in roots if root.tier is Tier.PLUGIN and root.path]
        return any(skill.path and skill.path.is_relative_to(cache) for cache in caches)


def _own(checker: SkillChecker, skill: Skill) -> list[Finding]:
    """A skill's findings, less the notes on one that is meant for another agent or project."""
    if _is_foreign(skill):
        skill = skill._replace(notes=())
    return checker.unsuppressed_findings(skill)


def _is_foreign(skill: Skill) -> bool:
    return skill.cause is not None and CAUSES[skill.cause].foreign


def _is_read(skill: Skill) -> bool:
    """Whether the agent reads this file's text, so that faults in it count."""
    if skill.has_cause(Cause.UNPLACED):
        return False
    if skill.tier is Tier.BUNDLED or skill.kind not in (Kind.SKILL, Kind.COMMAND):
        return False
    if skill.state is State.DUPLICATE:
        return False
    if skill.state.is_loaded:
        return not _is_foreign(skill)
    if skill.cause is Cause.NOT_OFFERED:
        return skill.content is not None
    return skill.cause is Cause.AGENT_REJECTS


def _keeping_choices(found: Finding) -> Finding:
    """The finding, without a fix that would undo what someone chose."""
    if found.fix and CAUSES[found.cause].choice:
        return found._replace(fix=None)
    return found


def _leaving_files_alone(found: Finding) -> Finding:
    if found.fix and not found.fix.changes_only_settings:
        return found._replace(fix=None)
    return found

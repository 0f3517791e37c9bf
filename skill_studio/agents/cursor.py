"""Cursor, from its documentation: four folders at any depth, and more for a subfolder's files."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from skill_studio.agents.about import CURSOR
from skill_studio.agents.shared.file_check import FileCheck
from skill_studio.agents.shared.folder_lister import FolderLister, whereabouts
from skill_studio.agents.shared.folder_runner import FolderRunner
from skill_studio.agents.shared.folder_scanner import FolderScanner, Setup
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.parser import OPEN_FORMAT
from skill_studio.core.skill import Root, Skill, State, Tier
from skill_studio.engine.ruleset import RuleSet
from skill_studio.engine.survey import Doubt, Survey, SurveyInputs, unread_source
from skill_studio.sources.junctions import is_link
from skill_studio.sources.reader import Reader
from skill_studio.sources.world import World

_NESTED = (".agents/skills", ".cursor/skills")


class CursorScanner(FolderScanner):
    project_roots = (*_NESTED, ".claude/skills", ".codex/skills")
    nested_folders = (".cursor/skills", ".agents/skills")
    climbs = False
    loads_root_file = False

    def other_roots(self, setup: Setup) -> Iterable[Root]:
        return (Root(Tier.USER, setup.world.home / name) for name in self.project_roots)

    def survey(self, world: World, reader: Reader, inputs: SurveyInputs) -> Survey:
        survey = super().survey(world, reader, inputs)
        skills = list(survey.skills)
        for holder in inputs.walk.holders:
            skills += self.read_nested(survey, holder, reader)
        return replace(survey, skills=tuple(skills))

    def read_nested(self, survey: Survey, holder: str, reader: Reader) -> list[Skill]:
        reason = Reason(Cause.UNDISCOVERED, f"It is only for the files under {holder}/.")
        skills = []
        for name in _NESTED:
            folder = survey.world.cwd / holder / name
            root = Root(Tier.PROJECT, folder, scope=holder, is_nested=True)
            for skill in self.in_root(root, reader, survey.inputs):
                skills.append(skill if skill.reason else skill.because(State.UNDISCOVERED, reason))
        return skills

    def doubts(self, setup: Setup, skills: list[Skill]) -> Iterator[Doubt]:
        text = "Its folder is a link, and whether Cursor follows one is not modelled."
        advice = "If Cursor does not show it, put a copy in place of the link."
        for skill in skills:
            if skill.folder and is_link(skill.folder):
                yield Doubt(skill.id, Cause.NOT_MODELLED, text, advice)
        own = setup.world.home / ".cursor"
        yield unread_source("a plugin of Cursor", own / "plugins/local", own / "plugins/cache")
        yield unread_source("Cursor's built-in skills", own / "skills-cursor")

    def refusals(self, skill: Skill, check: FileCheck) -> Iterator[Reason | None]:
        yield check.unparsed() or check.empty("name") or check.empty("description")
        if skill.folder and skill.name != skill.folder.name:
            because = f"its name must be that of its folder, {skill.folder.name}"
            yield check.bad_value("name", because)


class CursorLister(FolderLister):
    listing_form = (
        "The form of Cursor's listing is not modelled. It holds these skills:\n\n{entries}"
    )

    def among(self, rivals: list[Skill], skill: Skill, world: World) -> Skill:
        """The skill, marked as a namesake. The first stands for all, to list the name once."""
        is_first = skill is rivals[0]
        other = rivals[1] if is_first else rivals[0]
        text = (
            f"The skill {whereabouts(other, world)} is also named {skill.name}. "
            "Which one Cursor takes is not documented, and so not modelled."
        )
        reason = Reason(Cause.NOT_MODELLED, text, key="name")
        if is_first:
            return skill.noting(reason)
        return skill.because(State.SHADOWED, reason)

    def entry(self, survey: Survey, skill: Skill) -> str:
        return f"- {skill.name}: {skill.description}"


class CursorRunner(FolderRunner):
    trace_assumption = "How Cursor loads a skill is not modelled; read_file stands in."


class CursorRules(RuleSet):
    about = CURSOR
    parser = OPEN_FORMAT
    scanner = CursorScanner(about, parser)
    lister = CursorLister(about)
    runner = CursorRunner(about)


RULES = CursorRules()

"""Reading one folder of skills, commands or workflows, as Claude Code does."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from skill_studio.agents.claude.exclusions import Exclusions
from skill_studio.agents.claude.places import SKILLS_FOLDER
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.skill import Root, Skill, State, Tier
from skill_studio.engine.ruleset import Scanner
from skill_studio.engine.scan import blocked
from skill_studio.engine.survey import SurveyInputs
from skill_studio.sources.folders import Found, find_commands, find_skills, is_folder, list_folder
from skill_studio.sources.reader import Reader, real
from skill_studio.sources.repository import git_ignored
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import World


class SkillFinder:
    def __init__(
        self,
        scanner: Scanner,
        world: World,
        reader: Reader,
        inputs: SurveyInputs,
        settings: Settings,
    ) -> None:
        self.scanner = scanner
        self.world = world
        self.reader = reader
        self.inputs = inputs
        self.settings = settings
        self.exclusions = Exclusions(world, settings)

    def skills(self, root: Root) -> Iterator[Skill]:
        assert root.path
        found = find_skills(root.path, self.reader, inside_skills=self.inputs.inside_skills)
        return self._read(found, root)

    def commands(self, root: Root) -> Iterator[Skill]:
        assert root.path
        if os.path.isfile(root.path):
            return self._read([self._lone_file(root.path)], root)
        return self._read(find_commands(root.path, self.reader), root)

    def workflows(self, root: Root) -> Iterator[Skill]:
        assert root.path
        if os.path.isfile(root.path):
            return self._read([self._lone_file(root.path)], root)
        self.reader.trees.add(root.path)
        files = [Path(entry.path) for entry in list_folder(root.path) if not is_folder(entry)]
        scripts = [self._lone_file(path) for path in files if path.suffix == ".js"]
        return self._read(scripts, root)

    def nested(self, holder: str) -> Iterator[Skill]:
        path = self.world.cwd / holder / SKILLS_FOLDER
        text = f"The agent has not touched a file under {holder}/ yet."
        for skill in self.skills(Root(Tier.PROJECT, path, scope=holder, is_nested=True)):
            if skill.state is State.ACTIVE:
                skill = skill.because(State.UNDISCOVERED, Reason(Cause.UNDISCOVERED, text))
            yield skill

    def walked(self) -> Iterator[Skill]:
        """The nested skills that a walk of the repository came upon."""
        added = self.world.added_dirs
        holders = [each for each in self.inputs.walk.holders if self.world.cwd / each not in added]
        ignored = git_ignored(self.world, holders)
        for holder in holders:
            skills = self.nested(holder)
            if holder in ignored:
                text = f"Git ignores {holder}/, and the agent skips skills in ignored folders."
                skills = blocked(skills, State.NOT_LOADED, Reason(Cause.GIT_IGNORED, text))
            yield from skills

    def _lone_file(self, path: Path) -> Found:
        real_path = real(path)
        self.reader.files.update((path, Path(real_path)))
        return Found(path.stem, path, real_path)

    def _read(self, found: Iterable[Found], root: Root) -> Iterator[Skill]:
        skills = (self.scanner.read_skill(each, root, self.reader) for each in found)
        reason = self.exclusions.of(root)
        return blocked(skills, State.OFF, reason) if reason else skills

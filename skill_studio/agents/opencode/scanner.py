"""Where opencode finds skills, and which files it refuses."""

from collections.abc import Iterator

from skill_studio.agents.opencode import config, plugins
from skill_studio.agents.shared.built_in import BuiltIn
from skill_studio.agents.shared.file_check import FileCheck
from skill_studio.agents.shared.folder_scanner import FolderScanner, Setup
from skill_studio.agents.shared.verdicts import Verdict
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.header import Header
from skill_studio.core.skill import Root, Skill, State, Tier
from skill_studio.engine.survey import Doubt
from skill_studio.sources.folders import Found
from skill_studio.sources.json_files import as_texts

BUILT_IN = (BuiltIn("customize-opencode", 386, "Helps to change opencode's own settings"),)
_SHARED = (".agents", ".claude")
_SKIPPED_BY = {
    "OPENCODE_DISABLE_CLAUDE_CODE_SKILLS": (".claude",),
    "OPENCODE_DISABLE_CLAUDE_CODE": (".claude",),
    "OPENCODE_DISABLE_EXTERNAL_SKILLS": _SHARED,
}


class OpencodeScanner(FolderScanner):
    project_roots = (".opencode/skills", ".opencode/skill", ".agents/skills", ".claude/skills")
    looks_inside_skills = True
    skips_dot_folders = True
    built_in = BUILT_IN
    read_settings = staticmethod(config.read_config)
    read_servers = staticmethod(config.servers)

    def other_roots(self, setup: Setup) -> Iterator[Root]:
        world = setup.world
        for folder in config.user_folders(world):
            yield Root(Tier.USER, folder / "skills")
            yield Root(Tier.USER, folder / "skill")
        for name in _SHARED:
            yield Root(Tier.USER, world.home / name / "skills")
        for path in map(world.path, as_texts(setup.settings.value("skills", "paths"))):
            yield Root(Tier.PROJECT if world.relative(path) else Tier.USER, path)

    def why_unread(self, setup: Setup, root: Root) -> Verdict | None:
        holder = _holder(root)
        for variable, folders in _SKIPPED_BY.items():
            if holder in folders and config.is_set(setup.world, variable):
                text = f"{variable} is set, so opencode does not read {holder}/skills."
                return State.NOT_LOADED, Reason(Cause.OTHER_AGENT_FOLDER, text, key=variable)
        is_projects_own = holder == ".opencode" and root.tier is Tier.PROJECT
        if is_projects_own and config.is_set(setup.world, config.NO_PROJECT):
            text = f"{config.NO_PROJECT} is set, so opencode does not read a project's .opencode."
            return State.NOT_LOADED, Reason(Cause.OVERRIDDEN, text, key=config.NO_PROJECT)
        return None

    def doubts(self, setup: Setup, skills: list[Skill]) -> Iterator[Doubt]:
        return plugins.unread_sources(setup)

    def description_of(self, header: Header) -> str:
        return header.text("description")

    def skips(self, found: Found, root: Root) -> Reason | None:
        return None if _holder(root) in _SHARED else super().skips(found, root)

    def refusals(self, skill: Skill, check: FileCheck) -> Iterator[Reason | None]:
        yield (
            check.unparsed() or check.missing("name") or check.mistyped(str, "name", "description")
        )


def _holder(root: Root) -> str:
    return root.path.parent.name if root.path else ""

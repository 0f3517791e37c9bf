"""Asking the installed OpenCode which skills it loads."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from skill_studio.agents.opencode.config import FILES, own_folder
from skill_studio.agents.shared.offline_client import MirroredDriver, listed, rows_in, upwards
from skill_studio.core.cause import Cause
from skill_studio.core.skill import Skill
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.driver import (
    Answer,
    ClientEnvironment,
    FileVocabulary,
    ListedSkill,
    Omission,
)
from skill_studio.sources.json_files import as_dict, as_text, read_json
from skill_studio.sources.mirror import Mirror, only, write_settings
from skill_studio.sources.reader import Reader
from skill_studio.sources.world import World

_FILES = ("config.json", *FILES)
_QUIET = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")


class OpenCodeDriver(MirroredDriver):
    title = "OpenCode"
    release = "1.19.5"
    limits = (
        "This is the client's own list, not what the model is sent. It proves which skills load, "
        "but also holds those that a permission denies or that have no description."
    )
    vocabulary = FileVocabulary(("opencode", "config", "claude"))
    words = ("debug", "skill", "--pure")
    inherited = (
        "OPENCODE_DISABLE_CLAUDE_CODE",
        "OPENCODE_DISABLE_CLAUDE_CODE_SKILLS",
        "OPENCODE_DISABLE_EXTERNAL_SKILLS",
        "OPENCODE_DISABLE_PROJECT_CONFIG",
    )
    folder_variables = ("XDG_CONFIG_HOME", "OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR")
    shows_switches = False

    def lay(self, world: World, mirror: Mirror, scratch: Path) -> Mapping[str, str]:
        folders = (*upwards(world), *_own_folders(world))
        paths = [folder / name for folder in folders for name in _FILES]
        if given := world.env_path("OPENCODE_CONFIG"):
            paths.append(given)
        for path in paths:
            file = read_json(path, Reader(), comments=True)
            skills = only(as_dict(file.data.get("skills")), ["paths"])
            write_settings(file, mirror.at(path), {"skills": skills})
        return {f"OPENCODE_DISABLE_{name}": "1" for name in _QUIET}

    def ask(self, catalog: Catalog, environment: ClientEnvironment) -> Answer:
        """The client's own list of skills.

        Its plugins are programs, and its addresses need the network, so it gets neither.
        """
        sources = (each for each in catalog.survey.doubts if each.cause is Cause.NOT_MODELLED)
        omissions = (
            Omission(f"{each.text}, which may add skills, and which verify does not run or fetch")
            for each in sources
        )
        return super().ask(catalog, environment)._replace(omissions=tuple(dict.fromkeys(omissions)))

    def folders(self, world: World) -> Iterator[Path]:
        for folder in _own_folders(world):
            yield folder / "skill"
            yield folder / "skills"
        for folder in upwards(world):
            yield folder / ".agents/skills"
            yield folder / ".claude/skills"

    def read(self, printed: str, mirror: Mirror) -> Iterator[ListedSkill]:
        for row in rows_in(printed, self.title):
            yield listed(as_text(row.get("name")), as_text(row.get("description")), "")

    def expected(self, catalog: Catalog) -> list[ListedSkill]:
        return list({entry.name: entry for entry in super().expected(catalog)}.values())

    def predicted(self, catalog: Catalog, skill: Skill) -> ListedSkill:
        """The entry that we expect for a skill. Which copy of a name wins is a race."""
        entry = super().predicted(catalog, skill)
        copies = [each for each in catalog.named(skill.name) if each.name == skill.name]
        return entry._replace(has_known_text=False) if len(copies) > 1 else entry


def _own_folders(world: World) -> Iterator[Path]:
    yield own_folder(world)
    yield from (folder / ".opencode" for folder in upwards(world))
    if given := world.env_path("OPENCODE_CONFIG_DIR"):
        yield given


DRIVER = OpenCodeDriver()

"""The settings files and the extensions of Gemini CLI, which Qwen Code lays out alike."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from skill_studio.agents.shared.folder_scanner import OwnFolder, Setup
from skill_studio.agents.shared.switches import DisabledList
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.errors import StudioError
from skill_studio.core.fix import SettingEdit
from skill_studio.core.skill import Skill, State, Tier
from skill_studio.engine.ruleset import OFF
from skill_studio.engine.survey import Survey
from skill_studio.sources.folders import is_folder, list_folder
from skill_studio.sources.json_files import JsonFile, as_dict, as_text, as_texts, read_json
from skill_studio.sources.plugins import Plugin
from skill_studio.sources.reader import Reader
from skill_studio.sources.world import World

DISABLED = DisabledList(("skills", "disabled"), ignores_case=True)
_ENABLEMENT = "extensions/extension-enablement.json"
_OVERRIDES = "overrides"


@dataclass(frozen=True)
class GeminiLayout:
    own_folder: OwnFolder
    agent: str
    """The word that starts the names of an extension's files."""
    required: tuple[str, ...]
    """The keys without which a manifest is refused."""
    name_form: str = ".+"

    def own_files(self, world: World) -> dict[Tier, Path]:
        """The settings files that are the user's to edit."""
        return {
            Tier.USER: self.own_folder(world) / "settings.json",
            Tier.PROJECT: world.cwd / self.own_folder.usual / "settings.json",
        }

    def switch_skills(
        self, survey: Survey, skills: Sequence[Skill], level: str, scope: Tier
    ) -> list[SettingEdit]:
        """The edits that put the skills in the scope's list, or take them out of every list."""
        own_files = self.own_files(survey.world)
        if level == OFF:
            return DISABLED.edits(survey, skills, level, own_files[scope])
        edits = []
        for _, file in survey.settings.each(*DISABLED.keys):
            needed = DISABLED.edits(survey, skills, level, file)
            if needed and file not in own_files.values():
                listed = f"{survey.world.pretty(file)} has it in skills.disabled"
                raise StudioError(f"{listed}, and managed settings override yours.")
            edits += needed
        return edits

    def read_extensions(self, setup: Setup) -> Iterator[Plugin]:
        own = self.own_folder(setup.world)
        setup.reader.files.add(own / "extensions")
        enablement = read_json(own / _ENABLEMENT, setup.reader)
        for entry in filter(is_folder, list_folder(own / "extensions")):
            yield self._extension(setup, Path(entry.path), enablement)

    def switch_extension(
        self, survey: Survey, plugin: Plugin, is_on: bool, scope: Tier
    ) -> list[SettingEdit]:
        """The edits that switch an extension.

        A pattern for home or the working folder goes last, in place of those that it covers.
        """
        world = survey.world
        enablement = read_json(self.own_folder(world) / _ENABLEMENT, Reader())
        before = _patterns(enablement, plugin.id)
        place = _slashed(world.home if scope is Tier.USER else world.cwd)
        after = [each for each in before if not each.removeprefix("!").startswith(place)]
        if _is_off(_deciding(after, place)) == is_on:
            after.append(f"{place}*" if is_on else f"!{place}*")
        if after == before:
            return []
        return [SettingEdit(enablement.path, (plugin.id, _OVERRIDES), after)]

    def _extension(self, setup: Setup, folder: Path, enablement: JsonFile) -> Plugin:
        world, _, reader = setup
        install = read_json(folder / f".{self.agent}-extension-install.json", reader).data
        if install.get("type") == "link" and as_text(install.get("source")):
            folder = world.path(install["source"])
        manifest = read_json(folder / f"{self.agent}-extension.json", reader)
        name = as_text(manifest.data.get("name")) or folder.name
        extension = Plugin(
            id=name,
            name=name,
            folder=folder,
            version=as_text(manifest.data.get("version")),
            manifest=manifest,
            skill_paths=(folder / "skills",),
        )
        if fault := self._fault(manifest):
            text = f"{manifest.path.name} {fault}, so the whole extension is skipped."
            reason = Reason(Cause.PLUGIN_MANIFEST, text, manifest.path, line=manifest.line)
            return extension.because(State.NOT_LOADED, reason)
        here = _slashed(world.as_recorded(world.cwd))
        pattern = _deciding(_patterns(enablement, name), here)
        if _is_off(pattern):
            text = f'The extension {name} is switched off here by the pattern "{pattern}".'
            reason = Reason(Cause.PLUGIN_DISABLED, text, enablement.path, name)
            return extension.because(State.OFF, reason)
        return extension

    def _fault(self, manifest: JsonFile) -> str:
        if not manifest.exists:
            return "is missing"
        if manifest.error:
            return manifest.error
        for key in self.required:
            if not manifest.data.get(key):
                return f"has no {key}"
        if not re.fullmatch(self.name_form, as_text(manifest.data.get("name"))):
            return "has a name that is not just letters, digits and hyphens"
        return ""


def _patterns(enablement: JsonFile, name: str) -> list[str]:
    return as_texts(as_dict(enablement.data.get(name)).get(_OVERRIDES))


def _deciding(patterns: list[str], folder: str) -> str:
    """The last pattern that matches, if any. One that ends in `/*` holds for that folder too."""
    for pattern in reversed(patterns):
        wanted = re.sub(r"([?[])", r"[\1]", pattern.removeprefix("!"))
        if fnmatchcase(folder, wanted):
            return pattern
    return ""


def _is_off(pattern: str) -> bool:
    return pattern.startswith("!")


def _slashed(folder: Path) -> str:
    """The folder as the patterns have it on every system, with a slash at each end."""
    inner = str(folder).replace(os.sep, "/").strip("/")
    return f"/{inner}/" if inner else "/"

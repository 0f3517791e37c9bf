"""The extensions of Gemini CLI and Qwen Code: one folder each, switched by folder patterns."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from skill_studio.core.cause import Cause, Reason
from skill_studio.core.fix import SettingEdit
from skill_studio.core.skill import State, Tier
from skill_studio.sources.folders import is_folder, list_folder
from skill_studio.sources.json_files import JsonFile, as_dict, as_text, as_texts, read_json
from skill_studio.sources.plugins import Plugin
from skill_studio.sources.reader import Reader
from skill_studio.sources.world import World

_ENABLEMENT = "extension-enablement.json"
_OVERRIDES = "overrides"


@dataclass(frozen=True)
class Extensions:
    world: World
    folder: Path
    agent: str
    """The word that starts the names of an extension's files."""
    required: tuple[str, ...]
    """The keys without which a manifest is refused."""
    name_form: str = ".+"

    def read(self, reader: Reader) -> Iterator[Plugin]:
        reader.files.add(self.folder)
        enablement = read_json(self.folder / _ENABLEMENT, reader)
        for entry in list_folder(self.folder):
            if is_folder(entry):
                yield self._extension(Path(entry.path), enablement, reader)

    def switch(self, plugin: Plugin, is_on: bool, scope: Tier) -> list[SettingEdit]:
        """The edits that switch an extension.

        A pattern for home or the working folder goes last, in place of those that it covers.
        """
        name = plugin.id
        enablement = read_json(self.folder / _ENABLEMENT, Reader())
        before = _patterns(enablement, name)
        place = _slashed(self.world.home if scope is Tier.USER else self.world.cwd)
        after = [each for each in before if not each.removeprefix("!").startswith(place)]
        if _is_off(_deciding(after, place)) == is_on:
            after.append(f"{place}*" if is_on else f"!{place}*")
        if after == before:
            return []
        return [SettingEdit(enablement.path, (name, _OVERRIDES), after)]

    def _extension(self, folder: Path, enablement: JsonFile, reader: Reader) -> Plugin:
        install = read_json(folder / f".{self.agent}-extension-install.json", reader).data
        if install.get("type") == "link" and as_text(install.get("source")):
            folder = self.world.path(install["source"])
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
        here = _slashed(self.world.as_recorded(self.world.cwd))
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

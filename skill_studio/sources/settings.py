"""Layered JSON settings, each value with the file that it came from."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from skill_studio.core.cause import Cause, Reason
from skill_studio.sources.json_files import JsonFile, as_dict, as_list


class Setting(NamedTuple):
    value: Any
    path: Path


@dataclass(frozen=True, slots=True)
class Settings:
    files: tuple[JsonFile, ...] = ()
    """Weakest first."""
    state: JsonFile | None = None
    """The agent's own file of state, where that can set variables too."""

    def each(self, *keys: str) -> Iterator[Setting]:
        for file in self.files:
            # Most of the files that an agent looks for are not there, or lack the key.
            if keys and keys[0] not in file.data:
                continue
            value: Any = file.data
            for key in keys:
                value = as_dict(value).get(key)
            if value is not None:
                yield Setting(value, file.path)

    def get(self, *keys: str) -> Setting | None:
        """The strongest file's value."""
        settings = list(self.each(*keys))
        return settings[-1] if settings else None

    def value(self, *keys: str) -> Any:
        setting = self.get(*keys)
        return setting.value if setting else None

    def table(self, *keys: str) -> dict[str, Setting]:
        """An object, merged key by key."""
        merged = {}
        for value, path in self.each(*keys):
            for key, item in as_dict(value).items():
                merged[key] = Setting(item, path)
        return merged

    def texts(self, *keys: str) -> list[Setting]:
        """A list of strings, joined across the files."""
        joined = []
        for value, path in self.each(*keys):
            joined += [Setting(item, path) for item in as_list(value) if isinstance(item, str)]
        return joined

    def problems(self) -> list[Reason]:
        return [ignored_file(file) for file in self.files if file.error]


def ignored_file(file: JsonFile) -> Reason:
    return Reason(
        Cause.SETTINGS_INVALID,
        f"{file.path.name} {file.error}, so {file.outcome}.",
        file.path,
        file.key,
        file.line,
    )

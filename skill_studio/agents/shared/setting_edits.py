"""Building a setting's next value on what one file holds."""

from collections.abc import Iterable
from pathlib import Path

from skill_studio.core.errors import StudioError
from skill_studio.engine.ruleset import SettingEdit
from skill_studio.sources.settings import Settings


def value_in(settings: Settings, path: Path, *keys: str) -> object:
    """What one file holds, to build its next value on."""
    for file in settings.files:
        if file.path == path and file.error:
            raise StudioError(f"{path} {file.error}. Mend it first.")
    return next((setting.value for setting in settings.each(*keys) if setting.path == path), None)


def list_edit(path: Path, keys: tuple[str, ...], items: Iterable[object]) -> SettingEdit:
    """A list that has become empty is removed."""
    return SettingEdit(path, keys, list(items) or None)

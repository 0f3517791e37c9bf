"""Building a setting's next value on what one file holds."""

from collections.abc import Iterable
from pathlib import Path

from skill_studio.core.errors import StudioError
from skill_studio.core.fix import SettingEdit
from skill_studio.sources.settings import Settings


def value_in(settings: Settings, path: Path, *keys: str) -> object:
    """A setting's value in one file.

    A file that the agent ignores is refused, since an edit there would do nothing.
    """
    file = next((each for each in settings.files if each.path == path), None)
    if file is None:
        raise StudioError(f"The agent does not read {path} here. Switch it at user scope.")
    if file.error:
        raise StudioError(f"{path} {file.error}. Mend it first.")
    return Settings((file,)).value(*keys)


def list_edit(path: Path, keys: tuple[str, ...], items: Iterable[object]) -> SettingEdit:
    """The edit that sets a list. A list that has become empty is removed."""
    return SettingEdit(path, keys, list(items) or None)

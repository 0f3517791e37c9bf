"""The steps that mend a skill, whichever command or view offers them."""

from pathlib import Path
from typing import NamedTuple


class Edit(NamedTuple):
    """Put `new` in place of `old`, which starts at byte `start` unless the file has changed."""

    path: Path
    start: int
    old: bytes
    new: bytes

    @property
    def end(self) -> int:
        return self.start + len(self.old)


class MoveFix(NamedTuple):
    """Move a file, a folder or a link. The target is free, but its parent may have to be made."""

    source: Path
    target: Path


class LinkFix(NamedTuple):
    """Make a symbolic link at `path`, whose parent may have to be made."""

    path: Path
    target: Path
    """Where it leads. Whether it is written as a relative link is decided when it is planned."""
    replaces: bool = False
    """Whether a broken link, or the text file that stands for one, is at `path` now."""
    text: str | None = None
    """The wording that a link restored from a text file keeps."""

    @classmethod
    def restored(cls, path: Path, text: str) -> "LinkFix":
        """The link that git checked out as a file holding `text`."""
        return cls(path, path.parent / text, replaces=True, text=text)


class SettingEdit(NamedTuple):
    """One value to put in a JSON or TOML settings file. `None` removes the key."""

    path: Path
    keys: tuple[str, ...]
    value: object


FixStep = Edit | MoveFix | LinkFix | SettingEdit


class Fix(NamedTuple):
    """Steps on the files as they are now. One fix's edits never overlap, but two fixes may."""

    steps: tuple[FixStep, ...]
    is_safe: bool = False
    """Whether it changes neither what the agent sends nor a shell example."""

    @property
    def setting_edits(self) -> list[SettingEdit]:
        return [step for step in self.steps if isinstance(step, SettingEdit)]

    @property
    def changes_only_settings(self) -> bool:
        return len(self.setting_edits) == len(self.steps)

"""Scratch stand-ins for the user's folders, for a program that writes where it reads."""

import json
import os
import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from skill_studio.core import limits
from skill_studio.core.errors import StudioError
from skill_studio.sources.json_files import JsonFile
from skill_studio.sources.origins.progress import ProgressTracker
from skill_studio.sources.reader import real

MOST_ENTRIES = 100_000
# A client reads no other kind of file to make its listing, so those are copied empty.
_READ_KINDS = (".md", ".json", ".jsonc", ".toml", ".yaml", ".yml", ".js")
_LEFT_OUT = frozenset({".git", "node_modules", ".venv", "__pycache__", ".env", ".mcp.json"})


def link(source: Path, target: Path) -> None:
    """For a folder that is only read. Where links are not allowed, it is copied."""
    if os.path.lexists(target) or not os.path.exists(source):
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        target.symlink_to(source, target_is_directory=source.is_dir())
    except OSError:
        copy(source, target, ProgressTracker())


def copy(source: Path, target: Path, tracker: ProgressTracker) -> None:
    """A copy with no link that leads out of it, so that no write reaches the original."""
    if os.path.exists(source):
        target.parent.mkdir(parents=True, exist_ok=True)
        _Copier(source, target, tracker).copy(source, target, frozenset())


class _Copier:
    def __init__(self, source: Path, target: Path, tracker: ProgressTracker) -> None:
        self._source = Path(real(source))
        self._target = target
        self._watch = tracker
        self._count = 0

    def copy(self, source: Path, target: Path, above: frozenset[Path]) -> None:
        self._count += 1
        if self._count > MOST_ENTRIES:
            raise StudioError(f"{self._source} has over {MOST_ENTRIES:,} files: too many to copy.")
        self._watch.check()
        if above and source.is_symlink() and self._linked_inside(source, target):
            return
        if os.path.isdir(source):
            self._copy_folder(source, target, above)
        elif os.path.isfile(source):
            _copy_file(source, target)

    def _linked_inside(self, source: Path, target: Path) -> bool:
        """A link within the copy stays one, since a file that is reached twice loads once."""
        leads_to = Path(real(source))
        if not leads_to.is_relative_to(self._source):
            return False
        try:
            target.symlink_to(self._target / leads_to.relative_to(self._source))
        except OSError:
            return False
        return True

    def _copy_folder(self, source: Path, target: Path, above: frozenset[Path]) -> None:
        folder = Path(real(source))
        if folder in above:
            return
        target.mkdir(exist_ok=True)
        with suppress(PermissionError):
            for name in set(os.listdir(source)) - _LEFT_OUT:
                self.copy(source / name, target / name, above | {folder})


def _copy_file(source: Path, target: Path) -> None:
    is_read = source.suffix.lower() in _READ_KINDS
    if is_read and source.stat().st_size <= limits.JSON_BYTES:
        with suppress(PermissionError):
            shutil.copyfile(source, target)
    else:
        target.touch()


def write(target: Path, text: str) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(text.encode("utf-8", "replace"))


def write_json(target: Path, data: object) -> None:
    write(target, json.dumps(data))


def write_settings(file: JsonFile, target: Path, data: dict[str, Any]) -> None:
    """`data` in place of the file's own. A broken file stays broken, without its text."""
    if file.error:
        write(target, "{ broken")
    elif file.exists:
        write_json(target, data)


def only(data: dict[str, Any], keys: Collection[str]) -> dict[str, Any]:
    return {key: value for key, value in data.items() if key in keys}


def mark_repository(folder: Path) -> None:
    """The least that git takes for a repository."""
    write(folder / ".git/HEAD", "ref: refs/heads/main\n")
    for name in ("objects", "refs"):
        (folder / ".git" / name).mkdir(exist_ok=True)


class Mirror:
    """Each path has its place below one folder, so parents and relative paths stay as they are."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def at(self, path: Path) -> Path:
        drive = path.drive.strip(":\\").replace("\\", "-")
        return self._folder.joinpath(drive, *path.parts[1:])

    def moved(self, text: str) -> str:
        """A setting's absolute path, as it is in the mirror."""
        return str(self.at(Path(text))) if os.path.isabs(text) else text

    def link(self, path: Path) -> None:
        target = self.at(path)
        # Below an earlier link it is there already, and making it would write to the original.
        if Path(real(target.parent)).is_relative_to(self._folder):
            link(path, target)

    def original(self, text: str) -> str:
        """The real path of a file that a program found in the mirror; empty for a copy."""
        path = Path(real(Path(text)))
        return "" if path.is_relative_to(self._folder.parent) else str(path)

"""Scratch stand-ins for the user's folders, for a program that writes where it reads."""

import json
import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from skill_studio.core import limits
from skill_studio.core.errors import StudioError
from skill_studio.core.progress import ProgressTracker
from skill_studio.core.secrets import is_secret_file
from skill_studio.sources.json_files import JsonFile
from skill_studio.sources.reader import read_bytes, real
from skill_studio.sources.stand_ins import BROKEN_JSON, json_stand_in, text_stand_in

MOST_ENTRIES = 100_000
_MANIFESTS = ("plugin.json", "marketplace.json")
_LEFT_OUT = frozenset({".git", "node_modules", ".venv", "__pycache__", ".mcp.json"})


def link(source: Path, target: Path) -> None:
    """Link to a folder that is only read. Where links are not allowed, it is copied."""
    if os.path.lexists(target) or not os.path.exists(source):
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        target.symlink_to(source, target_is_directory=source.is_dir())
    except OSError:
        copy(source, target, ProgressTracker())


def copy(
    source: Path, target: Path, tracker: ProgressTracker, without: Collection[Path] = ()
) -> None:
    """A copy that holds no credential, and no link by which a write would reach the original."""
    if os.path.exists(source):
        target.parent.mkdir(parents=True, exist_ok=True)
        _Copier(source, target, tracker, without).copy(source, target, frozenset())


class _Copier:
    def __init__(
        self, source: Path, target: Path, tracker: ProgressTracker, without: Collection[Path]
    ) -> None:
        self._source = Path(real(source))
        self._without = {Path(real(folder)) for folder in without}
        self._target = target
        self._tracker = tracker
        self._count = 0

    def copy(self, source: Path, target: Path, above: frozenset[Path]) -> None:
        self._count += 1
        if self._count > MOST_ENTRIES:
            raise StudioError(f"{self._source} has over {MOST_ENTRIES:,} files: too many to copy.")
        self._tracker.check()
        if above and source.is_symlink() and self._linked_inside(source, target):
            return
        if os.path.isdir(source):
            self._copy_folder(source, target, above)
        elif os.path.isfile(source):
            _copy_file(source, target)

    def _linked_inside(self, source: Path, target: Path) -> bool:
        """Whether it was kept as a link within the copy: a file reached twice loads once."""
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
        if folder in above or folder in self._without:
            return
        target.mkdir(exist_ok=True)
        with suppress(PermissionError):
            for name in set(os.listdir(source)) - _LEFT_OUT:
                self.copy(source / name, target / name, above | {folder})


def _copy_file(source: Path, target: Path) -> None:
    """Write a file's stand-in. One that no client reads for its listing is left empty."""
    suffix = source.suffix.lower()
    # The catalog of a marketplace that was added by URL has that marketplace's name.
    is_catalog = source.parent.name == "marketplaces"
    is_read = is_catalog or suffix in (".json", ".md", ".js") or source.name == "openai.yaml"
    if not is_read or (suffix == ".json" and is_secret_file(source.name)):
        target.touch()
        return
    data = read_bytes(source, limits.JSON_BYTES)
    if not isinstance(data, bytes):
        return
    if is_catalog or suffix == ".json":
        stand_in = json_stand_in(data, is_settings=is_catalog or source.name in _MANIFESTS)
    elif suffix == ".js" and b"export const meta" not in data:
        stand_in = b""
    else:
        stand_in = text_stand_in(data, is_markdown=suffix == ".md")
    # Its size can be why the client skips it.
    if suffix == ".md" and len(data) > limits.SKILL_BYTES:
        stand_in = stand_in.ljust(len(data))
    target.write_bytes(stand_in)


def write(target: Path, text: str) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(text.encode("utf-8", "replace"))


def write_json(target: Path, data: object) -> None:
    write(target, json.dumps(data))


def write_settings(file: JsonFile, target: Path, data: dict[str, Any]) -> None:
    """Write `data` in place of the file's own. A broken file stays broken, without its text."""
    if file.error:
        write(target, BROKEN_JSON)
    elif file.exists:
        write_json(target, data)


def only(data: dict[str, Any], keys: Collection[str]) -> dict[str, Any]:
    return {key: value for key, value in data.items() if key in keys}


def mark_repository(folder: Path) -> None:
    """Write the least that git takes for a repository."""
    write(folder / ".git/HEAD", "ref: refs/heads/main\n")
    for name in ("objects", "refs"):
        (folder / ".git" / name).mkdir(exist_ok=True)


class Mirror:
    """A folder with a place for every path, so parents and relative paths stay as they are."""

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

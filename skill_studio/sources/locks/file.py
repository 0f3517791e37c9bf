"""Reading a lock file. It comes from a repository, so nothing in it is trusted."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from skill_studio.core import limits
from skill_studio.core.errors import StudioError
from skill_studio.core.skill import SKILL_FILE
from skill_studio.sources.json_files import as_dict, as_text, parse_object
from skill_studio.sources.reader import Unreadable, read_bytes, real
from skill_studio.sources.world import World

LOCK_FILE = "skills-lock.json"
VERSION = 1
OUR_KEY = "skillStudio"
COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
GIT_TYPES = ("git", "github", "gitlab")
LOCAL_TYPE = "local"
_CONFLICT_MARK = re.compile(rb"^(?:<{7}|>{7})(?: |\r?$)", re.MULTILINE)


class LockRow(NamedTuple):
    name: str
    """The skill's `name` field, by which the `skills` installer finds it in its source."""
    data: Mapping[str, Any]

    @property
    def is_ours(self) -> bool:
        return self.inputs.get("version") == VERSION

    @property
    def inputs(self) -> dict[str, Any]:
        return as_dict(self.data.get(OUR_KEY))

    @property
    def source_type(self) -> str:
        return as_text(self.data.get("sourceType"))

    @property
    def can_be_fetched(self) -> bool:
        return self.source_type in (*GIT_TYPES, LOCAL_TYPE)

    @property
    def source(self) -> str:
        return as_text(self.data.get("sourceUrl")) or as_text(self.data.get("source"))

    @property
    def ref(self) -> str:
        return as_text(self.data.get("ref")) or as_text(self.inputs.get("commit"))

    @property
    def commit(self) -> str:
        return self.ref if COMMIT.fullmatch(self.ref) else ""

    @property
    def follows(self) -> str:
        """The ref that `update` goes by."""
        return as_text(self.inputs.get("follows")) if self.is_ours else self.ref

    @property
    def path(self) -> str | None:
        """The skill's folder in the source, if the row says."""
        file = as_text(self.data.get("skillPath"))
        return file.removesuffix(SKILL_FILE).rstrip("/") if file else None

    @property
    def hash(self) -> str:
        return as_text(self.data.get("computedHash"))

    @property
    def files_hash(self) -> str:
        """The hash of the installed files, where they are not all that `hash` covers."""
        return as_text(self.inputs.get("filesHash"))

    @property
    def folder_name(self) -> str:
        return as_text(self.inputs.get("folder")) or usual_folder(self.name)


class LockFile(NamedTuple):
    path: Path
    content: bytes | None
    """Its bytes, or `None` when there is no file."""
    rows: Mapping[str, LockRow]

    def row_for(self, folder_name: str) -> LockRow | None:
        return next((row for row in self.rows.values() if row.folder_name == folder_name), None)


def installer_folder(name: str) -> str:
    """The folder that the `skills` installer gives a skill of this name."""
    return re.sub(r"[^a-z0-9._]+", "-", name.lower()).strip(".-") or "unnamed-skill"


def usual_folder(name: str) -> str:
    """The folder for a skill. The installer would give all Chinese names one, so those stay."""
    return installer_folder(name) if name.isascii() else name


def read_lock(world: World, project: Path) -> LockFile:
    """The project's lock file. One not understood whole is an error, so nothing replaces it."""
    path = project / LOCK_FILE

    def refusal(fault: str, advice: str = "Mend it, or restore it with git.") -> StudioError:
        return StudioError(f"{world.pretty(path)} {fault}, and is left as it is. {advice}")

    if not os.path.lexists(path):
        return LockFile(path, None, {})
    if not Path(real(path)).is_relative_to(real(project)):
        raise refusal("is a link that leads out of the project")
    content = read_bytes(path, limits.JSON_BYTES)
    if isinstance(content, Unreadable):
        raise refusal(content.detail)
    if mark := _CONFLICT_MARK.search(content):
        line = content.count(b"\n", 0, mark.start()) + 1
        raise refusal(f"has a merge conflict at line {line}", "Resolve that first.")
    data, error, _ = parse_object(content)
    if error:
        raise refusal(error)
    try:
        content.decode()
    except UnicodeDecodeError:
        # A garbled name would pass for one skill dropped and another added.
        raise refusal("is not saved as UTF-8") from None
    version = data.get("version")
    if type(version) is not int or not isinstance(data.get("skills"), dict):
        raise refusal('lacks a "version" number or a "skills" object')
    if version != VERSION:
        raise refusal(f"is of version {version}", f"This release knows version {VERSION}.")
    rows = {}
    for name, entry in data["skills"].items():
        if not isinstance(entry, dict):
            raise refusal(f'has an entry "{name}" that is not an object')
        rows[name] = LockRow(name, entry)
        if rows[name].inputs and not rows[name].is_ours:
            raise refusal(f'has an entry "{name}" from another version', "Upgrade Skill Studio.")
    return LockFile(path, content, rows)

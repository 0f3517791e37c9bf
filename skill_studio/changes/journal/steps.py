"""What a plan comes down to on disk.

A step can tell how far it got, and take itself back from there.
`token` names the change, and so its scratch files. `roll_back` returns false when it has to leave
something as it is, because another program has changed it.
"""

import errno
import os
import stat
from dataclasses import dataclass
from pathlib import Path

from skill_studio.changes import disk
from skill_studio.changes.plan import ConflictError, Splice, ValueChange, inverted, spliced
from skill_studio.changes.windows import patiently
from skill_studio.sources.junctions import is_link, own_mode


def _scratch(beside: Path, token: str, role: str) -> Path:
    return beside.parent / f".skill-studio-{token}.{role}"


def _require_writable(path: Path) -> None:
    if not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))


@dataclass(frozen=True, slots=True)
class Folder:
    """Make a folder, or drop one that is empty."""

    path: Path
    is_made: bool = True

    def run(self, token: str) -> None:
        _set_folder(self.path, self.is_made)

    def roll_back(self, token: str) -> bool:
        _set_folder(self.path, not self.is_made)
        return True


def _set_folder(path: Path, is_wanted: bool) -> None:
    if is_wanted and not os.path.isdir(path):
        os.mkdir(path)
    elif not is_wanted and not is_link(path) and os.path.isdir(path) and disk.is_empty(path):
        patiently(os.rmdir, path)


@dataclass(frozen=True, slots=True)
class Rewrite:
    """Replace a file's content. The way back is a whole copy, or splices if it may hold secrets."""

    path: Path
    before: str
    after: str
    backup: Path | None = None
    splices: tuple[Splice, ...] = ()
    values: tuple[ValueChange, ...] = ()
    old_mode: int | None = None
    new_mode: int | None = None
    is_save: bool = False
    """Its backup may be pruned. The journal does not store this, so one that is recovered stays."""

    def write(self, token: str, data: bytes) -> None:
        disk.require_content(self.path, self.before)
        # Replacing needs only the folder's permission, but a read-only file is meant to stay.
        if self.new_mode is None:
            _require_writable(self.path)
        self._replace(token, data, self.new_mode, self.before)

    def restored(self, current: bytes) -> bytes | None:
        """The content from before the step, if it can still be had."""
        if self.backup:
            old = disk.current_bytes(self.backup)
        else:
            old = spliced(current, inverted(self.splices))
        if old is None or disk.digest(old) != self.before:
            return None
        return old

    def roll_back(self, token: str) -> bool:
        disk.discard(_scratch(Path(os.path.realpath(self.path)), token, "new"))
        current = disk.current_bytes(self.path) if os.path.isfile(self.path) else None
        if current is None:
            return True
        if disk.digest(current) != self.after:
            return disk.digest(current) == self.before
        old = self.restored(current)
        if old is None:
            return False
        try:
            self._replace(token, old, self.old_mode, self.after)
        except ConflictError:
            return False
        return True

    def _replace(self, token: str, data: bytes, mode: int | None, expected: str) -> None:
        real = Path(os.path.realpath(self.path))
        disk.replace_file(real, data, _scratch(real, token, "new"), mode, expected)


@dataclass(frozen=True, slots=True)
class Transfer:
    """Move a file, link or folder: from staging to create it, and to the trash to remove it."""

    source: Path
    path: Path
    is_new: bool = False
    fingerprint: str | None = None
    """What the source must be. For something new, the journal has what the whole change left."""
    values: tuple[ValueChange, ...] = ()
    """What a new settings file was made for."""

    def run(self, token: str) -> None:
        if not os.path.lexists(self.source):
            raise ConflictError(f"{self.source} is no longer there.")
        expected = None if self.is_new else self.fingerprint
        if expected and expected != disk.fingerprint(self.source):
            raise ConflictError(f"{self.source} has changed on disk since it was read.")
        if os.path.lexists(self.path):
            raise ConflictError(f"{self.path} already exists.")
        _move(self.source, self.path, token)

    def roll_back(self, token: str) -> bool:
        _settle(self.source, self.path, token)
        _settle(self.path, self.source, token)
        if not os.path.lexists(self.path):
            return True
        if os.path.lexists(self.source):
            # Something new that is still in staging never arrived.
            return self.is_new
        # Staging is emptied afterwards, so something new that was edited stays where it is.
        expected = self.fingerprint if self.is_new else None
        if expected and disk.fingerprint(self.path) != expected:
            return False
        self.source.parent.mkdir(parents=True, exist_ok=True)
        try:
            _move(self.path, self.source, token)
        except ConflictError:
            return False
        return True


Step = Folder | Rewrite | Transfer


def _move(source: Path, target: Path, token: str) -> None:
    if not _renamed(source, target):
        _move_across(source, target, token)
    disk.flush_folder(target.parent)


def _rename_to_free_name(source: Path, target: Path) -> None:
    # A rename would replace a file that has appeared since the last look.
    if os.path.lexists(target):
        raise ConflictError(f"{target} already exists.")
    os.rename(source, target)


def _renamed(source: Path, target: Path) -> bool:
    try:
        patiently(_rename_to_free_name, source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        return False
    return True


def _holders(source: Path, target: Path, token: str) -> tuple[Path, Path]:
    """The scratch folders of a move.

    Half-made and half-deleted copies lie a folder deeper, so none is taken for a skill.
    """
    move = f"{token}-{disk.digest(os.fsencode(source))[:8]}"
    return _scratch(target, move, "in"), _scratch(source, move, "out")


def _move_across(source: Path, target: Path, token: str) -> None:
    """Move across file systems. The source goes only once a checked copy has its new name."""
    arriving, leaving = _holders(source, target, token)
    # A read-only folder cannot be given another parent. Saying so here names it, and not its copy.
    if stat.S_ISDIR(own_mode(source)):
        _require_writable(source)
    contents = disk.inventory(source)
    changed = ConflictError(f"{source} changed while it was being copied.")
    os.mkdir(arriving)
    try:
        disk.copy_tree(source, arriving / "item")
        if disk.inventory(arriving / "item") != contents:
            raise changed
        _check_deletable(source)
        patiently(_rename_to_free_name, arriving / "item", target)
        disk.flush_folder(target.parent)
        # After the last flush, so that nothing written to the source meanwhile goes with it.
        if disk.inventory(source) != contents:
            if disk.inventory(target) == contents:
                patiently(os.rename, target, arriving / "item")
            raise changed
    except ConflictError:
        disk.discard(arriving)
        raise
    os.mkdir(leaving)
    # In a container, a folder of the image cannot be renamed at all.
    if not _renamed(source, leaving / "item"):
        disk.discard(source)
    disk.discard(leaving)
    patiently(os.rmdir, arriving)


def _check_deletable(top: Path) -> None:
    for _, path, mode in disk.entries(top):
        if stat.S_ISDIR(mode) and not os.access(path, os.W_OK):
            # The owner may always do this, and `discard` will.
            os.chmod(path, stat.S_IMODE(mode))


def _settle(source: Path, target: Path, token: str) -> None:
    """After an interrupted move across file systems, leave one whole copy and no scratch files."""
    arriving, leaving = _holders(source, target, token)
    has_arrived = os.path.isdir(arriving) and not os.listdir(arriving)
    if has_arrived and os.path.lexists(source) and os.path.lexists(target):
        old = disk.inventory(source)
        new = disk.inventory(target)
        if old == new:
            patiently(os.rename, target, arriving / "item")
        elif old.items() <= new.items():
            disk.discard(source)
    disk.discard(leaving)
    disk.discard(arriving)

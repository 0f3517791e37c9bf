"""A change in the journal as a plan again, to show its diff. It is never for applying.

The journal holds what a file was before a change, and only a digest of what it became. That
version is found by taking the later changes back in a `Forecast`, and is checked by the digest.
"""

import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from skill_studio.changes import disk
from skill_studio.changes.journal.entries import Journal, JournalEntry
from skill_studio.changes.journal.forecast import Forecast
from skill_studio.changes.journal.steps import Folder, Rewrite, Step, Transfer
from skill_studio.changes.plan import (
    Create,
    Link,
    Move,
    Operation,
    Plan,
    Prune,
    Remove,
    Write,
    inverted,
    swapped,
)
from skill_studio.core.errors import StudioError
from skill_studio.core.secrets.files import is_secret_file
from skill_studio.sources.world import World

_EDITED = (
    "has also changed in a way that the journal did not record, so its exact diff is lost. "
    "What is shown includes those other edits."
)
_LOST = "is gone, and the journal holds no copy of what this change put there."


def past_plan(
    world: World, entry: JournalEntry, between: Iterable[JournalEntry], *, is_undone: bool
) -> Plan:
    """What the change did. Its warnings say what can no longer be shown.

    `between` are the entries that lie between the present and this one, nearest first.
    """
    past = _Past(world)
    for other in between:
        for step in reversed(other.steps):
            past.take_back(step)
    # The steps of an undone change are those of its undo, so their reverse is the change.
    operations = past.taken_back(entry, is_undone)
    return Plan(entry.title, tuple(operations), warnings=tuple(past.warnings))


def written_path(path: Path, forecast: Forecast) -> Path:
    """The path to name in a `Write`. A diff cannot follow a link that is not there now."""
    real = forecast.real(path)
    return real if is_secret_file(real.name) else path


class _Past:
    def __init__(self, world: World) -> None:
        self.warnings: dict[str, None] = {}
        self._world = world
        self._journal = Journal(world)
        self._files = Forecast()

    def take_back(self, step: Step) -> None:
        # What cannot be read stays as it is, and the digests then show that.
        with suppress(StudioError, OSError):
            if isinstance(step, Transfer):
                self._files.move(step.path, None if step.is_new else step.source)
            elif isinstance(step, Rewrite):
                if (old := self._before(step)) is not None:
                    self._files.write(step.path, old)
            elif step.is_made:
                self._files.prune(step.path)
            else:
                self._files.make_folder(step.path)

    def taken_back(self, entry: JournalEntry, is_undone: bool) -> list[Operation]:
        if not is_undone:
            self._check_arrivals(entry)
        parts = []
        for step in reversed(entry.steps):
            try:
                parts.append(list(self._operations(step, is_undone)))
            except (StudioError, OSError):
                self._warn(step.path, "cannot be read, so its diff is not shown.")
            self.take_back(step)
        return [each for part in (parts if is_undone else reversed(parts)) for each in part]

    def _check_arrivals(self, entry: JournalEntry) -> None:
        for step in entry.steps:
            if isinstance(step, Transfer) and self._journal.is_arrival(step) and not step.values:
                with suppress(OSError):
                    found = self._files.fingerprint(step.path)
                    if found and step.fingerprint and found != step.fingerprint:
                        self._warn(step.path, _EDITED)

    def _operations(self, step: Step, is_undone: bool) -> Iterable[Operation]:
        if isinstance(step, Folder):
            return [Prune(step.path)] if step.is_made == is_undone else []
        if isinstance(step, Rewrite):
            return self._rewrite(step, is_undone)
        if self._journal.is_arrival(step):
            path, has_come = step.path, not is_undone
        elif self._journal.is_in_trash(step.path):
            path, has_come = step.source, is_undone
        elif is_undone:
            return [Move(step.path, step.source)]
        else:
            return [Move(step.source, step.path)]
        return self._creation(path, step) if has_come else self._removal(path, step)

    def _removal(self, path: Path, step: Transfer) -> Iterator[Operation]:
        if not self._files.exists(step.path):
            self._warn(path, "is gone for good, so what it held is not shown.")
        yield Remove(path, holdings=self._files.holdings(step.path))

    def _creation(self, path: Path, step: Transfer) -> Iterator[Operation]:
        if step.values:
            yield Write(path, None, b"", values=step.values)
            return
        entries = self._files.entries(step.path)
        if not entries:
            self._warn(path, _LOST)
        files = {
            name: self._files.read(step.path / name) or b""
            for name, mode in entries.items()
            if stat.S_ISREG(mode)
        }
        if "" in files:
            yield Write(path, None, files[""])
        elif files:
            yield Create(path, files)
        for name, mode in entries.items():
            if stat.S_ISLNK(mode):
                yield Link(path / name, self._files.holdings(step.path / name).link)

    def _rewrite(self, step: Rewrite, is_undone: bool) -> Iterator[Operation]:
        path = written_path(step.path, self._files)
        before = self._before(step)
        after = self._files.read(step.path)
        if step.splices and is_undone:
            old = after if before is not None else None
            yield Write(path, old or b"", b"", None, inverted(step.splices), swapped(step.values))
        elif step.splices:
            yield Write(path, before or b"", b"", None, step.splices, step.values)
        elif before is None:
            self._warn(path, "was edited, and the trash no longer has the version to compare with.")
        elif after is None:
            self._warn(path, "was edited, and is gone. Only one version is left, in the trash.")
        else:
            if disk.digest(after) != step.after:
                self._warn(path, _EDITED)
            if is_undone:
                yield Write(path, after, before, step.old_mode)
            else:
                yield Write(path, before, after, step.new_mode)

    def _before(self, step: Rewrite) -> bytes | None:
        current = None if step.backup else self._files.read(step.path)
        return step.restored(current or b"")

    def _warn(self, path: Path, text: str) -> None:
        if not path.is_relative_to(self._world.state_dir):
            self.warnings[f"{self._world.pretty(path)} {text}"] = None

"""What changes have taken away: a folder for each change, holding a numbered one for each item."""

import json
import os
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from skill_studio.changes import disk
from skill_studio.changes.journal.entries import TOKEN_TIME, Journal, JournalEntry
from skill_studio.changes.journal.steps import Folder, Rewrite, Transfer
from skill_studio.changes.windows import patiently
from skill_studio.core.errors import StudioError
from skill_studio.core.phrases import minute_text
from skill_studio.sources.junctions import is_link

VERSION = 1
_LABEL = "label.json"


@dataclass(slots=True)
class Label:
    """What one change's folder holds. It outlives the change's entry in the journal."""

    title: str = ""
    time: float = 0.0
    size: int = 0
    origins: dict[str, str] = field(default_factory=dict)
    """Where each item came from, by its number."""
    versions: list[str] = field(default_factory=list)
    """The numbers of those that are a file's earlier content."""
    prunable: list[str] = field(default_factory=list)
    """The numbers of the versions that a save left. Nothing else is ever deleted unasked."""

    def add(self, place: Path, step: Transfer | Rewrite) -> None:
        """Note what a step has put at this place in the trash."""
        number = place.parent.name
        self.origins[number] = str(step.source if isinstance(step, Transfer) else step.path)
        if isinstance(step, Rewrite):
            self.versions.append(number)
            if step.is_save:
                self.prunable.append(number)


class TrashItem(NamedTuple):
    path: Path
    origin: Path | None
    """`None` when no record of it is left."""
    is_version: bool
    title: str
    time: float

    @property
    def id(self) -> str:
        return f"{self.folder.name}/{self.path.parent.name}"

    @property
    def folder(self) -> Path:
        return self.path.parent.parent

    @property
    def when(self) -> str:
        return minute_text(self.time)


def items(journal: Journal) -> list[TrashItem]:
    """Everything in the trash, newest first."""
    labels = read_labels(journal)
    recalled = _labels_from_entries(journal) if None in labels.values() else {}
    found = []
    for folder, stored in labels.items():
        label = stored or recalled.get(folder) or Label()
        moment = label.time or _time_in_name(folder)
        for path in _contents(folder):
            number = path.parent.name
            origin = Path(label.origins[number]) if number in label.origins else None
            found.append(TrashItem(path, origin, number in label.versions, label.title, moment))
    return sorted(found, key=lambda item: (-item.time, item.folder, int(item.path.parent.name)))


def folders(journal: Journal) -> list[Path]:
    if not os.path.isdir(journal.trash):
        return []
    return [path for path in journal.trash.iterdir() if _is_folder(path)]


def size_of(top: Path) -> int:
    """The bytes in its files, as far as they can be seen."""
    size = 0
    with suppress(OSError):
        for _, path, mode in disk.entries(top):
            if stat.S_ISREG(mode):
                size += os.lstat(path).st_size
    return size


def prunable_files(folder: Path, label: Label) -> list[Path]:
    """The earlier versions that a save left in a change's folder."""
    numbers = set(label.prunable) & set(label.versions)
    return [
        path for path in _contents(folder) if path.parent.name in numbers and os.path.isfile(path)
    ]


def read_labels(journal: Journal) -> dict[Path, Label | None]:
    return {folder: _read_label(folder) for folder in folders(journal)}


def _read_label(folder: Path) -> Label | None:
    try:
        record = json.loads((folder / _LABEL).read_bytes())
        if record["version"] != VERSION:
            return None
        return Label(
            str(record["title"]),
            datetime.fromtimestamp(record["time"], UTC).timestamp(),
            int(record["size"]),
            {number: os.fspath(origin) for number, origin in dict(record["origins"]).items()},
            list(map(str, record["versions"])),
            list(map(str, record.get("prunable", ()))),
        )
    except (OSError, ValueError, LookupError, TypeError, OverflowError, RecursionError):
        return None


def record(entry: JournalEntry, journal: Journal) -> None:
    """Label what a change has put in the trash, and tidy up where it has taken something out."""
    arrived: dict[Path, dict[Path, Transfer | Rewrite]] = {journal.trash / entry.token: {}}
    for step in entry.steps:
        if isinstance(step, Transfer) and journal.is_in_trash(step.source):
            arrived.setdefault(step.source.parent.parent, {})
    for place, step in _additions(entry, journal):
        arrived.setdefault(place.parent.parent, {})[place] = step
    for folder, additions in arrived.items():
        label = _read_label(folder)
        # A folder that holds older things without a label stays without one.
        if label is None and set(_contents(folder)) <= additions.keys():
            label = Label(entry.title, time.time())
        if label:
            for place, step in additions.items():
                label.add(place, step)
        _tidy(folder, label)


def delete(paths: Iterable[Path], journal: Journal) -> None:
    """Delete items, and changes' folders that have no item left, for good. It needs no free space.

    An item that is not named stays: it may have come since the user was shown the list.
    """
    touched = set()
    for path in paths:
        if path.parent == journal.trash:
            if not _contents(path):
                disk.discard(path)
        elif journal.is_in_trash(path):
            _delete_item(path)
            touched.add(path.parent.parent)
        else:
            raise StudioError(f"{path} is not in the trash.")
    for folder in touched:
        with suppress(OSError):
            _tidy(folder, _read_label(folder))


def _additions(entry: JournalEntry, journal: Journal) -> Iterator[tuple[Path, Transfer | Rewrite]]:
    for step in entry.steps:
        if isinstance(step, Transfer) and journal.is_in_trash(step.path):
            yield step.path, step
        elif isinstance(step, Rewrite) and step.backup:
            yield step.backup, step


def _delete_item(path: Path) -> None:
    # Without its number it is no item, so half of one is never offered as if it were whole.
    doomed = path.parent.with_suffix(".deleting")
    disk.discard(doomed)
    with suppress(FileNotFoundError):
        patiently(os.rename, path, doomed)
    disk.discard(doomed)


def _tidy(folder: Path, label: Label | None) -> None:
    if not os.path.isdir(folder):
        return
    for holder in list(folder.iterdir()):
        Folder(holder, is_made=False).run("")
    contents = _contents(folder)
    if not contents:
        (folder / _LABEL).unlink(missing_ok=True)
        Folder(folder, is_made=False).run("")
    elif label:
        label.size = sum(map(size_of, contents))
        data = json.dumps({"version": VERSION, **asdict(label)}).encode()
        spare = folder / f"{_LABEL}.new"
        disk.discard(spare)
        disk.replace_file(folder / _LABEL, data, spare)


def _contents(folder: Path) -> list[Path]:
    if not _is_folder(folder):
        return []
    holders = [path for path in folder.iterdir() if path.name.isdecimal() and _is_folder(path)]
    return [path for holder in holders for path in holder.iterdir()]


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path) and not is_link(path)


def _labels_from_entries(journal: Journal) -> dict[Path, Label]:
    """Labels made from the journal, for the folders that the first release left without."""
    labels: dict[Path, Label] = {}
    for file in journal.files():
        with suppress(StudioError, OSError):
            entry = journal.read(file)
            for place, step in _additions(entry, journal):
                labels.setdefault(place.parent.parent, Label(entry.title)).add(place, step)
    return labels


def _time_in_name(folder: Path) -> float:
    try:
        moment = datetime.strptime(folder.name.rpartition("-")[0], TOKEN_TIME)
    except ValueError:
        return folder.stat().st_mtime
    return moment.replace(tzinfo=UTC).timestamp()

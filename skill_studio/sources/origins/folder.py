"""A folder as a source."""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from skill_studio.core import limits
from skill_studio.core.cause import Cause
from skill_studio.core.errors import StudioError
from skill_studio.core.progress import ProgressTracker
from skill_studio.sources.junctions import is_link
from skill_studio.sources.origins.tree import Member, MemberKind, Tree, is_litter
from skill_studio.sources.reader import Unreadable, read_bytes

# Only the files of skills count towards an install's limit, but the search for them must end too.
_MOST_SEARCHED = 10 * limits.INSTALL_FILES


def folder_tree(
    folder: Path,
    tracker: ProgressTracker,
    skipped: frozenset[str] = frozenset(),
    on_unsearched: Callable[[str], None] | None = None,
) -> Tree:
    """A folder's files, without litter and the names in `skipped`. No link is followed.

    `on_unsearched` gets the path of each folder that is passed over, at any depth.
    """
    root = Path(os.path.realpath(folder))
    pending = [""]
    searched = 0
    members: dict[str, Member] = {}
    try:
        while pending:
            tracker.report("Looking for skills")
            prefix = pending.pop()
            with os.scandir(root / prefix) as entries:
                for entry in entries:
                    searched += 1
                    if searched > _MOST_SEARCHED:
                        raise StudioError(
                            f"{folder} has over {_MOST_SEARCHED:,} files. Name a folder inside it."
                        )
                    if is_litter(entry.name) or entry.name in skipped:
                        if on_unsearched and os.path.isdir(entry.path):
                            on_unsearched(prefix + entry.name)
                        continue
                    if member := _member(entry, root):
                        members[prefix + entry.name] = member
                    else:
                        pending.append(f"{prefix}{entry.name}/")
    except OSError as error:
        raise StudioError(
            f"{error.filename or folder} cannot be read ({str(error.strerror).lower()})."
        ) from None

    def read(names: Sequence[str]) -> Iterator[bytes]:
        for name in names:
            data = read_bytes(root / name, members[name].size)
            if isinstance(data, Unreadable):
                if data.cause is Cause.TOO_LARGE:
                    raise StudioError(f"{folder / name} changed while it was being read.")
                raise StudioError(f"{folder / name} {data.detail}.")
            yield data

    return Tree(members, read)


def _member(entry: os.DirEntry[str], root: Path) -> Member | None:
    """The entry as a member; `None` for a folder."""
    status = entry.stat(follow_symlinks=False)
    if is_link(entry.path):
        target = os.readlink(entry.path)
        if os.path.isabs(target):
            reached = Path(os.path.realpath(target))
            if reached.is_relative_to(root):
                target = os.path.relpath(reached, os.path.dirname(entry.path))
        return Member(MemberKind.LINK, target=target)
    if stat.S_ISREG(status.st_mode):
        return Member(MemberKind.FILE, status.st_size, bool(status.st_mode & stat.S_IXUSR))
    return None if stat.S_ISDIR(status.st_mode) else Member(MemberKind.SPECIAL)

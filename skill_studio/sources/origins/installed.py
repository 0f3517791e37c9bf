"""A folder that is already on this machine, read as if it were a source."""

from pathlib import Path

from skill_studio.core import limits
from skill_studio.core.errors import StudioError
from skill_studio.core.progress import ProgressTracker
from skill_studio.sources.origins.candidates import Candidate
from skill_studio.sources.origins.folder import folder_tree
from skill_studio.sources.origins.tree import File, MemberKind
from skill_studio.sources.reader import Unreadable, read_bytes

_UNSEARCHED = "all of this folder, since a tool makes those of its name"


def read_installed(folder: Path) -> tuple[Candidate, dict[str, str]]:
    """The folder's files, and the reason for each path that was not read. No link is followed."""
    unsearched: list[str] = []
    try:
        tree = folder_tree(folder, ProgressTracker(), on_unsearched=unsearched.append)
    except StudioError as error:
        return Candidate(folder.name, ""), {".": str(error)}
    unread = dict.fromkeys(sorted(unsearched), _UNSEARCHED)
    files: dict[str, File] = {}
    room = limits.INSTALL_BYTES
    for name in tree.below(""):
        member = tree.members[name]
        if member.form is MemberKind.LINK:
            continue
        if len(files) + len(unread) >= limits.INSTALL_FILES:
            unread[name] = f"the files from this one on, past {limits.INSTALL_FILES:,}"
            break
        data = read_bytes(folder / name, room)
        if isinstance(data, Unreadable):
            unread[name] = f"it {data.detail}"
        else:
            files[name] = File(data, member.is_executable)
            room -= len(data)
    return Candidate(folder.name, "", files, links=tree.links_out("")), unread

"""A folder that is already on this machine, read as if it were a source."""

import os
from pathlib import Path

from skill_studio.core import limits
from skill_studio.core.errors import StudioError
from skill_studio.sources.origins.candidates import Candidate
from skill_studio.sources.origins.folder import folder_tree
from skill_studio.sources.origins.progress import ProgressTracker
from skill_studio.sources.origins.tree import File, Form
from skill_studio.sources.reader import Unreadable, read_bytes

_LITTER_THAT_RUNS = (".venv", "__pycache__")


def read_installed(folder: Path) -> tuple[Candidate, dict[str, str]]:
    """With the reason for each path that was not read. No link is followed."""
    try:
        tree = folder_tree(folder, ProgressTracker())
    except StudioError as error:
        return Candidate(folder.name, ""), {".": str(error)}
    unread = {}
    for name in _LITTER_THAT_RUNS:
        if os.path.isdir(folder / name):
            unread[name] = "a folder that Python makes"
    files: dict[str, File] = {}
    room = limits.INSTALL_BYTES
    for name in tree.below(""):
        member = tree.members[name]
        if member.form is Form.LINK:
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

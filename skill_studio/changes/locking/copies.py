"""What an installed skill holds now. Line endings and litter make no difference."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from skill_studio.changes.disk import digest
from skill_studio.core.errors import StudioError
from skill_studio.core.progress import ProgressTracker
from skill_studio.sources.installs import FileDigest, Record, read_record
from skill_studio.sources.junctions import is_link
from skill_studio.sources.locks.file import LockRow
from skill_studio.sources.locks.hashing import (
    UNHASHED_FOLDERS,
    has_hash,
    is_hashed,
    lf_hash,
    with_crlf,
    with_lf,
)
from skill_studio.sources.origins.candidates import Candidate
from skill_studio.sources.origins.folder import folder_tree
from skill_studio.sources.origins.tree import Allowance, File, MemberKind
from skill_studio.sources.world import World

# The `skills` installer hashes a file of this name, and does not install it.
_NOT_COPIED = "metadata.json"


class InstalledCopy(NamedTuple):
    """The files of one folder of a skill, and our record of installing it."""

    folder: Path
    files: Mapping[str, File]
    record: Record | None = None
    is_plain: bool = True
    """Whether it holds nothing but files and folders, as installers make it."""

    @property
    def contents(self) -> dict[str, bytes]:
        return {name: file.data for name, file in self.files.items()}

    @property
    def stamps(self) -> dict[str, FileDigest]:
        return {name: FileDigest.of(*file) for name, file in self.files.items()}

    def as_installed(self) -> dict[str, bytes] | None:
        """The files with the bytes that the record knows; `None` if they were edited."""
        if self.record is None or not self.is_plain:
            return None
        if set(filter(is_hashed, self.record.files)) != set(self.files):
            return None
        contents = {}
        for name, (data, _) in self.files.items():
            by_digest = {digest(each): each for each in {data, with_lf(data), with_crlf(data)}}
            installed = by_digest.get(self.record.files[name].digest)
            if installed is None:
                return None
            contents[name] = installed
        return contents

    def has_hash_of(self, row: LockRow) -> bool:
        if not self.files or not (self.is_plain or is_link(self.folder)):
            return False
        return has_hash(self.contents, row.hash) or lf_hash(self.contents) == row.files_hash

    def holds(self, candidate: Candidate) -> bool:
        offered = {}
        for name, data in candidate.contents.items():
            if name in self.files or name.rpartition("/")[2] != _NOT_COPIED:
                offered[name] = data
        return self.is_plain and lf_hash(offered) == lf_hash(self.contents)


def read_copy(world: World, folder: Path) -> InstalledCopy:
    if not os.path.isdir(folder):
        return InstalledCopy(folder, {}, is_plain=False)
    tree = folder_tree(folder, ProgressTracker(), UNHASHED_FOLDERS)
    names = [name for name, member in tree.members.items() if member.form is MemberKind.FILE]
    allowance = Allowance(world.pretty(folder))
    for name in names:
        allowance.spend(tree.members[name].size)
    files = {}
    for name, data in zip(names, tree.read(names), strict=True):
        files[name] = File(data, tree.members[name].is_executable)
    is_plain = len(names) == len(tree.members) and not is_link(folder)
    return InstalledCopy(folder, files, own_record(world, folder), is_plain)


def own_record(world: World, folder: Path) -> Record | None:
    """Our record of the folder, if it can be read. Without one, any difference is an edit."""
    try:
        return None if is_link(folder) else read_record(world, folder)
    except StudioError:
        return None

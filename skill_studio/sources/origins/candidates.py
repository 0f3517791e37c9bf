"""Reading a source, and finding the skills in it. Nothing of the user's is written."""

import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path

from skill_studio.core import limits
from skill_studio.core.collation import sort_key
from skill_studio.core.errors import StudioError
from skill_studio.core.parser import Parser
from skill_studio.core.skill import SKILL_FILE
from skill_studio.sources.installs import FileDigest, Origin, SourceKind
from skill_studio.sources.locks.hashing import folder_hash, has_hash
from skill_studio.sources.origins.address import Address
from skill_studio.sources.origins.archive import archive_tree
from skill_studio.sources.origins.folder import folder_tree
from skill_studio.sources.origins.progress import ProgressTracker
from skill_studio.sources.origins.repository import matching_commit, repository_tree
from skill_studio.sources.origins.tree import (
    NAME_LESS,
    TRIM_IT,
    Allowance,
    File,
    Gathered,
    MemberKind,
    Refused,
    TooLarge,
    Tree,
    check_names,
    folded,
    is_litter,
    is_usable_name,
)
from skill_studio.sources.world import World

_LFS_POINTER = b"version https://git-lfs."
_MOST_NAMED = 30
_NOT_READ = "It was not asked for, so it was not read."


@dataclass(frozen=True, slots=True, eq=False)
class Candidate:
    name: str
    """Of the folder that it would be installed as."""
    path: str
    """Of its folder in the source; empty for the top. Unique in a source."""
    files: Mapping[str, File] = field(default_factory=dict, repr=False)
    notes: tuple[str, ...] = ()
    refusal: str = ""
    """Why it cannot be installed."""
    links: Mapping[str, str] = field(default_factory=dict)
    """Those that leave its folder, with where each points."""
    hashed: Mapping[str, bytes] | None = field(default=None, repr=False)
    """What a lock's hash covers, where that is not `files`: no links, but a repository's litter."""

    @property
    def contents(self) -> dict[str, bytes]:
        return {name: file.data for name, file in self.files.items()}

    @property
    def source_hash(self) -> str:
        return folder_hash(self.hashed or self.contents)

    def has_hash(self, wanted: str) -> bool:
        if self.hashed and has_hash(self.hashed, wanted):
            return True
        return has_hash(self.contents, wanted)

    @property
    def stamps(self) -> dict[str, FileDigest]:
        return {name: FileDigest.of(*file) for name, file in self.files.items()}


@dataclass(slots=True)
class Fetched:
    origin: Origin
    candidates: tuple[Candidate, ...]
    """By name. Of those that share one, the nearest to the top comes first."""
    zip_encoding: str = ""
    warning: str = ""
    """About the source as a whole."""

    def pick(self, names: Sequence[str] = ()) -> list[Candidate]:
        """By name, by path in the source, or by a glob of names.

        With no names, every skill, and the first where several share a name.
        """
        return _pick(self.candidates, names)


def _pick(candidates: Sequence[Candidate], names: Sequence[str]) -> list[Candidate]:
    first: dict[str, Candidate] = {}
    for candidate in candidates:
        first.setdefault(folded(candidate.name), candidate)
    if not names:
        return list(first.values())
    known = {folded(each.path): each for each in candidates} | first
    picked = []
    for name in names:
        key = folded(name.strip("/"))
        if key in known:
            picked.append(known[key])
        elif matches := [each for each in first.values() if fnmatchcase(folded(each.name), key)]:
            picked += matches
        else:
            offered = ", ".join(each.name for each in list(first.values())[:_MOST_NAMED])
            if len(first) > _MOST_NAMED:
                offered += "…"
            raise StudioError(f'The source has no skill "{name}". It has {offered}.')
    return list(dict.fromkeys(picked))


def fetch(
    world: World,
    address: Address,
    parser: Parser,
    tracker: ProgressTracker | None = None,
    only: Sequence[str] | None = None,
    names: Sequence[str] = (),
) -> Fetched:
    """The skills of a source. The limits count only those that are read.

    `only` gives the exact folders to read. Those that hold no skill are passed over.
    With `names`, as `Fetched.pick` takes them, the other skills are listed and not read.
    """
    tracker = tracker or ProgressTracker()
    commit = ""
    warning = ""
    try:
        with ExitStack() as cleanup:
            if address.kind is SourceKind.GIT:
                is_narrowed = bool(address.path or only or names)
                tree, address, commit = cleanup.enter_context(
                    repository_tree(world, address, tracker, is_narrowed=is_narrowed)
                )
            elif address.kind is SourceKind.ARCHIVE:
                archive = archive_tree(Path(address.target), address.zip_encoding)
                tree, warning = cleanup.enter_context(archive)
            else:
                tree = folder_tree(Path(address.target), tracker)
            candidates, contents = _candidates(world, tree, address, parser, tracker, only, names)
        if address.kind is SourceKind.FOLDER:
            commit = matching_commit(world, Path(address.target), contents, tracker)
    except OSError as error:
        raise StudioError(
            f"{address.location} could not be fetched ({str(error.strerror).lower()})."
        ) from None
    origin = Origin(address.kind, address.location, address.ref, address.path, commit)
    return Fetched(origin, tuple(candidates), address.zip_encoding, warning)


def read_candidates(
    world: World,
    tree: Tree,
    address: Address,
    parser: Parser,
    tracker: ProgressTracker,
    only: Sequence[str] | None = None,
) -> list[Candidate]:
    """Of a source that is open already."""
    return _candidates(world, tree, address, parser, tracker, only)[0]


def _candidates(
    world: World,
    tree: Tree,
    address: Address,
    parser: Parser,
    tracker: ProgressTracker,
    only: Sequence[str] | None,
    names: Sequence[str] = (),
) -> tuple[list[Candidate], dict[str, bytes]]:
    """With the bytes of each member that was read."""
    if only is None:
        folders = _skill_folders(tree, address)
    else:
        folders = [
            path for path in dict.fromkeys(only) if posixpath.join(path, SKILL_FILE) in tree.members
        ]
    candidates = _unnamed(folders, names)
    unread = {each.path for each in candidates}
    order = {folder: number for number, folder in enumerate(folders)}
    folders = [folder for folder in folders if folder not in unread]
    gathered = dict(_gather(tree, folders, world))
    if tree.measure:
        # Gathering told which files to download. With their sizes, it keeps them to the limits.
        tree = tree.measured(_members_of(gathered.values()))
        gathered = dict(_gather(tree, folders, world))
    contents = _read(tree, _members_of(gathered.values()), tracker)
    litter = _litter(tree, set(folders))
    for path, each in gathered.items():
        candidate = _candidate(path, each, tree, contents, address, world, parser)
        if isinstance(each, Gathered):
            hashed = _hashed(path, each, contents, litter.get(path, {}))
            candidate = replace(candidate, hashed=hashed)
        candidates.append(candidate)
    candidates.sort(key=lambda each: (sort_key(folded(each.name)), order[each.path]))
    return candidates, contents


def _unnamed(folders: Sequence[str], names: Sequence[str]) -> list[Candidate]:
    """The skills that `names` leave out, without their files."""
    # A skill at the top is the only one, and its name is in its file.
    if not names or "" in folders:
        return []
    unread = [Candidate(posixpath.basename(path), path, refusal=_NOT_READ) for path in folders]
    unread.sort(key=lambda each: sort_key(folded(each.name)))
    picked = set(_pick(unread, names))
    return [each for each in unread if each not in picked]


def _litter(tree: Tree, folders: set[str]) -> dict[str, dict[str, bytes]]:
    """By skill folder. Past the limits there is none: it must not stand in an install's way."""
    holders = {}
    for name, member in tree.litter.items():
        for folder in folders.intersection(_parents(name)):
            if member.form is MemberKind.FILE:
                holders[name] = folder
    if not holders or len(holders) > limits.INSTALL_FILES:
        return {}
    try:
        tree = tree.measured(holders)
    except TooLarge:
        return {}
    if sum(tree.litter[name].size for name in holders) > limits.INSTALL_BYTES:
        return {}
    litter: dict[str, dict[str, bytes]] = {}
    for (name, folder), data in zip(holders.items(), tree.read(list(holders)), strict=True):
        litter.setdefault(folder, {})[name[len(folder) :].lstrip("/")] = data
    return litter


def _hashed(
    path: str, gathered: Gathered, contents: Mapping[str, bytes], litter: Mapping[str, bytes]
) -> dict[str, bytes] | None:
    hashed = dict(litter)
    for name, held_by in gathered.members.items():
        if held_by == posixpath.join(path, name):
            hashed[name] = contents[held_by]
    return None if hashed.keys() == gathered.members.keys() else hashed


def _skill_folders(tree: Tree, address: Address) -> list[str]:
    """Plain folders before hidden ones, then the shallowest. No skill lies inside another."""
    top = tree.resolve(address.path)
    names = tree.below(top)
    if top and not names:
        raise StudioError(f"{address.location} has no folder {address.path}.")
    holders = {posixpath.dirname(name) for name in names if posixpath.basename(name) == SKILL_FILE}
    folders = [
        folder
        for folder in holders
        if "node_modules" not in folder[len(top) :].split("/")
        and holders.isdisjoint(_parents(folder))
    ]
    if not folders:
        searched = posixpath.join(address.location, top).rstrip("/")
        raise StudioError(f"There is no {SKILL_FILE} in {searched}.{_misspelling_hint(names)}")
    return sorted(folders, key=lambda folder: ("/." in f"/{folder}", folder.count("/"), folder))


def _misspelling_hint(names: Iterable[str]) -> str:
    for name in names:
        if posixpath.basename(name).lower() == SKILL_FILE.lower():
            return f" {name} would count if it were named exactly so."
    return ""


def _parents(folder: str) -> Iterator[str]:
    while folder:
        folder = posixpath.dirname(folder)
        yield folder


def _gather(
    tree: Tree, folders: Sequence[str], world: World
) -> Iterator[tuple[str, Gathered | Refused]]:
    allowance = Allowance("The install", NAME_LESS if len(folders) > 1 else TRIM_IT)
    for folder in folders:
        try:
            gathered = tree.gather(folder, allowance)
            check_names(gathered.members, world.platform)
            if SKILL_FILE not in gathered.members:
                raise Refused(f"Its {SKILL_FILE} is not a regular file.")
            size = tree.members[gathered.members[SKILL_FILE]].size
            if size > limits.SKILL_BYTES:
                raise Refused(
                    f"Its {SKILL_FILE} has {size:,} bytes, and the limit is {limits.SKILL_BYTES:,}."
                )
            yield folder, gathered
        except Refused as refusal:
            yield folder, refusal


def _members_of(folders: Iterable[Gathered | Refused]) -> Iterator[str]:
    for folder in folders:
        if isinstance(folder, Gathered):
            yield from folder.members.values()


def _read(tree: Tree, wanted: Iterable[str], tracker: ProgressTracker) -> dict[str, bytes]:
    names = list(dict.fromkeys(wanted))
    contents: dict[str, bytes] = {}
    for name, data in zip(names, tree.read(names), strict=True):
        contents[name] = data
        tracker.report("Reading files", len(contents) / len(names))
    return contents


def _candidate(
    path: str,
    gathered: Gathered | Refused,
    tree: Tree,
    contents: Mapping[str, bytes],
    address: Address,
    world: World,
    parser: Parser,
) -> Candidate:
    name = posixpath.basename(path) or address.name
    if isinstance(gathered, Refused):
        return Candidate(name, path, refusal=str(gathered), links=tree.links_out(path))
    files = {
        each: File(contents[held], tree.members[held].is_executable)
        for each, held in gathered.members.items()
    }
    if not path and address.kind is not SourceKind.FOLDER:
        # The top of an archive or a repository has no folder name of its own.
        own = parser.read(files[SKILL_FILE].data).header.name.strip()
        if _is_folder_name(own, world):
            name = own
    notes = list(gathered.notes)
    for file_name, file in files.items():
        if file.data.startswith(_LFS_POINTER):
            notes.append(f"{file_name} is a Git LFS pointer; its content is not fetched.")
    refusal = "" if _is_folder_name(name, world) else "Its name cannot be a folder's."
    return Candidate(name, path, files, tuple(notes), refusal, tree.links_out(path))


def _is_folder_name(name: str, world: World) -> bool:
    return is_usable_name(name, world.platform) and not is_litter(name)

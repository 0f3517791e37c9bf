"""A git repository as a source.

Its objects are read directly: with no checkout, no hook or filter can run.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from skill_studio.core.errors import StudioError
from skill_studio.core.progress import Cancelled, ProgressTracker
from skill_studio.sources.origins import tree
from skill_studio.sources.origins.address import Address, check_ref, check_remote
from skill_studio.sources.origins.download import ALL_HISTORY, Download
from skill_studio.sources.origins.tree import Member, MemberKind, Tree
from skill_studio.sources.processes.git import (
    LINK_MODE,
    SUBMODULE_MODE,
    Git,
    batch_contents,
    has_object_id,
    tree_rows,
)
from skill_studio.sources.processes.leftovers import scratch_folder
from skill_studio.sources.repository import repository_root
from skill_studio.sources.world import World

_COMMIT = re.compile(r"[0-9a-fA-F]{4,64}")
_ALL_REFS = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
_KINDS = {LINK_MODE: MemberKind.LINK, SUBMODULE_MODE: MemberKind.SUBMODULE}
_EXECUTABLE_MODE = "100755"
_SEARCHED_COMMITS = 200


@contextmanager
def fetched_repository(
    world: World,
    address: Address,
    tracker: ProgressTracker,
    refs: Sequence[str] = (),
    *,
    is_narrowed: bool = True,
) -> Iterator["Repository"]:
    """The repository with the commit at the address's ref, or else with each of `refs`.

    Where one of `refs` is no commit, recent history comes too. `is_narrowed` says that only named
    skills will be read.
    """
    # An address may come from a stored record, so it is checked here as well.
    for ref in refs or [address.ref]:
        check_ref(ref)
    if not os.path.isabs(address.target):
        check_remote(address.target)
    with scratch_folder() as scratch:
        tracker.report(f"Fetching {address.location}")
        download = Download(world, scratch, address, tracker, is_narrowed=is_narrowed)
        ref_names = download.connect()
        if address.is_ref_open:
            address = _with_ref_settled(address, ref_names)
        depth = 1 if all(map(_COMMIT.fullmatch, refs)) else _SEARCHED_COMMITS
        yield Repository(download, address, list(dict.fromkeys(refs or [address.ref])), depth)


def _with_ref_settled(address: Address, ref_names: Set[str]) -> Address:
    """The address with its ref and sub-folder told apart. A branch's name may hold slashes."""
    parts = [address.ref, *address.path.split("/")]
    end = len(parts)
    while end > 1 and "/".join(parts[:end]) not in ref_names:
        end -= 1
    ref = check_ref("/".join(parts[:end]))
    return replace(address, ref=ref, path="/".join(parts[end:]), is_ref_open=False)


class Repository:
    """Some refs of a source, fetched with `depth` commits of history."""

    def __init__(self, download: Download, address: Address, refs: list[str], depth: int) -> None:
        self._download = download
        self.address = address
        """With its ref and sub-folder told apart."""
        self.commits = self._fetch(refs, depth)
        self.tree = lru_cache(maxsize=4)(self._tree)

    def expect(self, addresses: Iterable[Address]) -> None:
        """Download these folders together, which saves a connection for each."""
        self._prefetch(f"{self.commits[each.ref]}:{each.path}" for each in addresses)

    def versions(self, ref: str, path: str) -> Iterator[str]:
        """The ref's commit. For a branch or a tag, then the earlier ones that changed `path`."""
        tip = self.commits[ref]
        yield tip
        if tip == ref:
            return
        most = f"--max-count={_SEARCHED_COMMITS}"
        listed = self._download.ask(
            "--literal-pathspecs", "rev-list", "--full-history", most, tip, "--", path or "."
        )
        earlier = [commit for commit in listed.decode().split() if commit != tip]
        self._prefetch(f"{commit}:{path}" for commit in earlier)
        yield from earlier

    def object_id(self, name: str) -> str:
        """The id of what git knows by this name; empty if there is none."""
        done = self._download.run("rev-parse", "--verify", "--quiet", name)
        return done.output.decode().strip() if done.is_ok else ""

    def _fetch(self, refs: Sequence[str], depth: int) -> dict[str, str]:
        """Each ref's commit."""
        commits = [ref for ref in refs if _COMMIT.fullmatch(ref)]
        names = {ref: f"refs/wanted/{number}" for number, ref in enumerate(refs)}
        specs = {ref: f"{ref or 'HEAD'}:{name}" for ref, name in names.items()}
        done = self._download.fetch_commits(list(specs.values()), depth)
        if commits and not done.is_ok:
            # Not every server gives out a commit by its id, and none does by a shortened one.
            others = [spec for ref, spec in specs.items() if ref not in commits]
            done = self._download.fetch_commits([*_ALL_REFS, *others], ALL_HISTORY)
            names.update(zip(commits, commits, strict=True))
        self._download.output_of(done)
        return {ref: self._commit(name, ref or "HEAD") for ref, name in names.items()}

    def _prefetch(self, folders: Iterable[str]) -> None:
        self._download.fetch_files(self._download.absent_files(folders))

    def _commit(self, name: str, ref: str) -> str:
        commit = self.object_id(f"{name}^{{commit}}")
        if not commit:
            raise StudioError(f'{self.address.location} has no branch, tag or commit "{ref}".')
        return commit

    def _tree(self, commit: str) -> Tree:
        """A commit's files. Only links are downloaded, until others are measured."""
        members: dict[str, Member] = {}
        litter: dict[str, Member] = {}
        objects: dict[str, str] = {}
        listed = self._download.ask("ls-tree", "-r", "-z", commit)
        for mode, object_id, name in tree_rows(listed.decode("utf-8", "surrogateescape")):
            if tree.escapes(name):
                raise StudioError(
                    f'{self.address.location} is refused: "{name}" leads out of the repository.'
                )
            table = litter if tree.is_litter(name) else members
            table[name] = Member(_KINDS.get(mode, MemberKind.FILE), 0, mode == _EXECUTABLE_MODE)
            objects[name] = object_id
        absent = self._download.absent_files([commit])

        def cat_file(option: str, names: Sequence[str]) -> bytes:
            if not names:
                return b""
            wanted = "".join(f"{objects[name]}\n" for name in names)
            return self._download.ask("cat-file", option, given=wanted.encode())

        def measure(names: Sequence[str]) -> dict[str, int]:
            needed = absent.intersection(objects[name] for name in names)
            self._download.fetch_files(needed)
            absent.difference_update(needed)
            sizes = cat_file("--batch-check=%(objectsize)", names).splitlines()
            if not all(map(bytes.isdigit, sizes)):
                raise StudioError(f"{self.address.location} did not send all of its files.")
            return dict(zip(names, map(int, sizes), strict=True))

        def read(names: Sequence[str]) -> Iterator[bytes]:
            return batch_contents(cat_file("--batch=%(objectsize)", names))

        links = []
        allowance = tree.Allowance("The source")
        sizes = measure([name for name in members if members[name].form is MemberKind.LINK])
        for name, size in sizes.items():
            if size > tree.LONGEST_LINK:
                members[name] = Member(MemberKind.SPECIAL)
            else:
                allowance.spend(size)
                links.append(name)
        for name, target in zip(links, read(links), strict=True):
            members[name] = Member(
                MemberKind.LINK, sizes[name], target=target.decode("utf-8", "replace")
            )
        return Tree(members, read, litter, measure)


def matching_commit(
    world: World, folder: Path, contents: Mapping[str, bytes], tracker: ProgressTracker
) -> str:
    """The commit that is checked out in a folder, if it holds exactly these files."""
    if repository_root(folder) is None:
        return ""
    git = Git(world, folder, tracker)
    try:
        commit = git.run("rev-parse", "--verify", "--quiet", "HEAD").output.decode().strip()
        listed = git.run("ls-tree", "-r", "-z", commit).output if commit else b""
    except Cancelled:
        raise
    except StudioError:
        return ""
    rows = tree_rows(listed.decode("utf-8", "surrogateescape"))
    objects = {name: object_id for _, object_id, name in rows}
    if all(has_object_id(data, objects.get(name, "")) for name, data in contents.items()):
        return commit
    return ""

"""A git repository as a source.

Its objects are read directly: with no checkout, no hook or filter can run.
"""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from skill_studio.core import limits
from skill_studio.core.errors import StudioError
from skill_studio.sources.leftovers import scratch_folder
from skill_studio.sources.origins import tree
from skill_studio.sources.origins.address import Address, check_ref, check_remote
from skill_studio.sources.origins.git import Git
from skill_studio.sources.origins.progress import Cancelled, ProgressTracker
from skill_studio.sources.origins.tree import Form, Member, Tree
from skill_studio.sources.repository import repository_root
from skill_studio.sources.world import World

_COMMIT = re.compile(r"[0-9a-fA-F]{4,64}")
_FETCH = (
    "-c",
    "fetch.unpackLimit=1",
    "fetch",
    "--progress",
    "--no-tags",
    "--no-recurse-submodules",
)
_ALL_REFS = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
_FORMS = {"120000": Form.LINK, "160000": Form.SUBMODULE}
_EXECUTABLE_MODE = "100755"
_SHA1_DIGITS = 40
_SEARCHED_COMMITS = 200
_NEEDS_LOGIN = re.compile(
    r"terminal prompts disabled|Authentication failed|Permission denied \(|Host key verification"
)


class Snapshot(NamedTuple):
    tree: Tree
    address: Address
    """With its ref and sub-folder told apart."""
    commit: str


@contextmanager
def repository_tree(world: World, address: Address, tracker: ProgressTracker) -> Iterator[Snapshot]:
    # An address may come from a stored record, so it is checked here as well.
    check_ref(address.ref)
    if not os.path.isabs(address.target):
        check_remote(address.target)
    with scratch_folder() as scratch:
        tracker.report(f"Fetching {address.location}")
        repository = _Repository(Git(world, scratch, tracker), scratch, address)
        repository.ask("init", "--bare", "--quiet", "--template=")
        if address.is_ref_open:
            repository.settle_ref()
        commit = repository.fetch()
        yield Snapshot(repository.tree(commit), repository.address, commit)


@contextmanager
def repository_history(
    world: World, address: Address, refs: Sequence[str], tracker: ProgressTracker
) -> Iterator["History"]:
    """Several refs of one repository, from one fetch."""
    for ref in refs:
        check_ref(ref)
    if not os.path.isabs(address.target):
        check_remote(address.target)
    with scratch_folder() as scratch:
        tracker.report(f"Fetching {address.location}")
        repository = _Repository(Git(world, scratch, tracker), scratch, address)
        repository.ask("init", "--bare", "--quiet", "--template=")
        yield History(repository, repository.fetch_all(list(dict.fromkeys(refs))))


class History:
    def __init__(self, repository: "_Repository", commits: Mapping[str, str]) -> None:
        self._repository = repository
        self._commits = commits
        self.tree = lru_cache(maxsize=4)(repository.tree)

    def versions(self, ref: str, path: str) -> Iterator[str]:
        """The ref's commit. For a branch or a tag, then the earlier ones that changed `path`."""
        tip = self._commits[ref]
        yield tip
        if tip == ref:
            return
        most = f"--max-count={_SEARCHED_COMMITS}"
        listed = self._repository.ask(
            "--literal-pathspecs", "rev-list", "--full-history", most, tip, "--", path or "."
        )
        yield from (commit for commit in listed.decode().split() if commit != tip)

    def is_tree(self, commit: str, path: str, tree_id: str) -> bool:
        return self._repository.object_id(f"{commit}:{path}") == tree_id


class _Repository:
    def __init__(self, git: Git, folder: Path, address: Address) -> None:
        self._git = git
        self._folder = folder
        self.address = address

    def ask(self, *words: str, given: bytes = b"") -> bytes:
        done = self._git.run("--git-dir=.", *words, given=given, guard=self._check_size)
        if not done.is_ok:
            hint = ""
            if _NEEDS_LOGIN.search(done.complaint):
                hint = (
                    " Git cannot prompt here: check the address, "
                    "and set up a credential helper or an SSH key."
                )
            said = self.address.scrubbed(done.complaint).rstrip(".")
            raise StudioError(f"Git could not read {self.address.location}: {said}.{hint}")
        return done.output

    def _check_size(self) -> None:
        # Git renames a pack when it is complete.
        with suppress(FileNotFoundError):
            size = sum(pack.stat().st_size for pack in self._folder.glob("objects/pack/*"))
            if size > limits.INSTALL_BYTES:
                raise tree.too_large(f"The download of {self.address.location}")

    def settle_ref(self) -> None:
        """A branch's name may hold slashes."""
        listed = self.ask("ls-remote", "--heads", "--tags", "--", self.address.target)
        lines = listed.decode("utf-8", "replace").splitlines()
        refs = {line.split("/", 2)[-1] for line in lines}
        parts = [self.address.ref, *self.address.path.split("/")]
        end = len(parts)
        while end > 1 and "/".join(parts[:end]) not in refs:
            end -= 1
        ref = check_ref("/".join(parts[:end]))
        path = "/".join(parts[end:])
        self.address = replace(self.address, ref=ref, path=path, is_ref_open=False)

    def fetch(self) -> str:
        target = self.address.target
        ref = self.address.ref or "HEAD"
        wanted = "FETCH_HEAD"
        shallow = (*_FETCH, "--depth=1", "--", target, ref)
        if not _COMMIT.fullmatch(ref):
            self.ask(*shallow)
        elif not self._git.run("--git-dir=.", *shallow, guard=self._check_size).is_ok:
            # A shortened commit can be found only in the whole history.
            self.ask(*_FETCH, "--", target, *_ALL_REFS)
            wanted = ref
        return self._commit(wanted, ref)

    def fetch_all(self, refs: Sequence[str]) -> dict[str, str]:
        """Each ref's commit. Where one is no commit, recent history comes too."""
        target = self.address.target
        commits = [ref for ref in refs if _COMMIT.fullmatch(ref)]
        depth = 1 if len(commits) == len(refs) else _SEARCHED_COMMITS
        names = {ref: f"refs/wanted/{number}" for number, ref in enumerate(refs)}
        specs = {ref: f"{ref or 'HEAD'}:{name}" for ref, name in names.items()}
        shallow = (*_FETCH, f"--depth={depth}", "--", target, *specs.values())
        if not commits:
            self.ask(*shallow)
        elif not self._git.run("--git-dir=.", *shallow, guard=self._check_size).is_ok:
            # Not every server gives out a commit by its id.
            others = [spec for ref, spec in specs.items() if ref not in commits]
            self.ask(*_FETCH, "--", target, *_ALL_REFS, *others)
            names.update(zip(commits, commits, strict=True))
        return {ref: self._commit(name, ref) for ref, name in names.items()}

    def object_id(self, name: str) -> str:
        done = self._git.run("--git-dir=.", "rev-parse", "--verify", "--quiet", name)
        return done.output.decode().strip() if done.is_ok else ""

    def _commit(self, name: str, ref: str) -> str:
        commit = self.object_id(f"{name}^{{commit}}")
        if not commit:
            raise StudioError(f'{self.address.location} has no branch, tag or commit "{ref}".')
        return commit

    def tree(self, commit: str) -> Tree:
        members: dict[str, Member] = {}
        litter: dict[str, Member] = {}
        objects: dict[str, str] = {}
        listed = self.ask("ls-tree", "-r", "-l", "-z", commit)
        for (mode, _, object_id, size), name in _rows(listed):
            if tree.escapes(name):
                raise StudioError(
                    f'{self.address.location} is refused: "{name}" leads out of the repository.'
                )
            table = litter if tree.is_litter(name) else members
            table[name] = _member(mode, size)
            objects[name] = object_id

        def read(names: Sequence[str]) -> Iterator[bytes]:
            wanted = "".join(f"{objects[name]}\n" for name in names)
            batch = self.ask("cat-file", "--batch", given=wanted.encode())
            end = 0
            for name in names:
                start = batch.index(b"\n", end) + 1
                end = start + (members.get(name) or litter[name]).size + 1
                yield batch[start : end - 1]

        links = [name for name in members if members[name].form is Form.LINK]
        allowance = tree.Allowance("The source")
        for name in links:
            allowance.spend(members[name].size)
        for name, target in zip(links, read(links), strict=True):
            members[name] = members[name]._replace(target=target.decode("utf-8", "replace"))
        return Tree(members, read, litter)


def _member(mode: str, stated_size: str) -> Member:
    form = _FORMS.get(mode, Form.FILE)
    size = int(stated_size) if stated_size.isdecimal() else 0
    if form is Form.LINK and size > tree.LONGEST_LINK:
        return Member(Form.SPECIAL)
    return Member(form, size, is_executable=mode == _EXECUTABLE_MODE)


def matching_commit(
    world: World, folder: Path, contents: Mapping[str, bytes], tracker: ProgressTracker
) -> str:
    """The commit that is checked out in a folder, if it holds exactly these files."""
    if repository_root(folder) is None:
        return ""
    git = Git(world, folder, tracker, may_connect=False)
    try:
        commit = git.run("rev-parse", "--verify", "--quiet", "HEAD").output.decode().strip()
        listed = git.run("ls-tree", "-r", "-z", commit).output if commit else b""
    except Cancelled:
        raise
    except StudioError:
        return ""
    objects = {name: object_id for (_, _, object_id), name in _rows(listed)}
    method = "sha1" if len(commit) == _SHA1_DIGITS else "sha256"
    for name, data in contents.items():
        blob = b"blob %d\0%b" % (len(data), data)
        if objects.get(name) != hashlib.new(method, blob).hexdigest():
            return ""
    return commit


def _rows(listed: bytes) -> Iterator[tuple[list[str], str]]:
    for row in filter(None, listed.decode("utf-8", "surrogateescape").split("\0")):
        fields, _, name = row.partition("\t")
        yield fields.split(), name

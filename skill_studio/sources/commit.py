"""How the working tree differs from a commit. Git only reads, and never connects."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import TimeoutExpired
from typing import NamedTuple

from skill_studio.core import limits
from skill_studio.core.errors import StudioError, UsageError
from skill_studio.sources.processes.git import (
    OBJECT_ID,
    Finished,
    git_environment,
    is_stored_as,
    run_offline,
)
from skill_studio.sources.reader import Unreadable, read_bytes
from skill_studio.sources.repository import repository_root
from skill_studio.sources.world import World

_SECONDS = 120
_ABSENT = "000000"
_LINK = "120000"
_SUBMODULE = "160000"
_NEVER_IN_A_PATH = frozenset({"", ".", "..", ".git"})
_EMPTY_VARIABLE = "SKILL_STUDIO_EMPTY"


class _Answer(NamedTuple):
    is_ok: bool
    output: str
    complaint: str


@dataclass(frozen=True)
class Repository:
    world: World = field(compare=False)
    root: Path

    def run(self, words: Sequence[str], given: str = "") -> Finished:
        variables = {"GIT_OPTIONAL_LOCKS": "0", _EMPTY_VARIABLE: ""}
        for name, value in self.world.env.items():
            # Inside a hook, git's variables point at some other index or repository.
            if not name.startswith("GIT_") or name.startswith("GIT_CONFIG_"):
                variables.setdefault(name, value)
        env = git_environment(self.world, variables)
        command = [f"--work-tree={self.root}", *words]
        try:
            return run_offline(command, self.root, env, given.encode(), _SECONDS)
        except FileNotFoundError:
            raise StudioError("This needs git, which is not on the PATH.") from None
        except TimeoutExpired:
            raise StudioError(f"Git gave no answer in {_SECONDS} seconds.") from None

    def ask(self, *words: str, given: str = "") -> _Answer:
        code, output, errors = self.run(words, given)
        complaint = " ".join(errors.decode(errors="replace").split())
        return _Answer(code == 0, os.fsdecode(output), complaint)

    def records(self, *words: str) -> list[str]:
        answer = self.ask(*words)
        if not answer.is_ok:
            raise StudioError(f"Git cannot read the commit without fetching: {answer.complaint}")
        return answer.output.split("\0")[:-1]

    def commit_of(self, ref: str) -> str:
        """Empty when there is none."""
        if not ref or ref.startswith("-") or not ref.isprintable():
            return ""
        answer = self.ask("rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")
        commit = answer.output.strip()
        return commit if answer.is_ok and OBJECT_ID.fullmatch(commit) else ""

    def without_filters(self) -> list[str]:
        """Options that keep git from passing a working file through a program of the config."""
        answer = self.ask("config", "-z", "--name-only", "--get-regexp", r"^filter\.")
        keys = answer.output.split("\0")[:-1]
        return [f"--config-env={key}={_EMPTY_VARIABLE}" for key in keys]


class Blob(NamedTuple):
    repository: Repository
    id: str
    is_link: bool


@dataclass
class WorkTreeChanges:
    """Paths are relative to the root, with `/`. An ignored file is in none of these."""

    root: Path
    commit: str
    former: dict[str, Blob] = field(default_factory=dict)
    """What the commit has where the working tree has something else, or nothing."""
    added: set[str] = field(default_factory=set)
    present: list[str] = field(default_factory=list)
    """Every path that git tracks, or would."""
    links: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def difference_from(world: World, ref: str) -> WorkTreeChanges:
    root = repository_root(world.cwd)
    if root is None:
        raise UsageError(f"{world.cwd} is not in a git repository, so it has no commit.")
    repository = Repository(world, root)
    commit = repository.commit_of(ref)
    if not commit:
        raise _no_commit(repository, ref)
    difference = WorkTreeChanges(root, commit)
    _compare(repository, commit, "", difference)
    return difference


def _no_commit(repository: Repository, ref: str) -> StudioError:
    shallow = repository.ask("rev-parse", "--is-shallow-repository")
    if not shallow.is_ok:
        return StudioError(f"Git cannot read the repository: {shallow.complaint}")
    if not repository.commit_of("HEAD"):
        return UsageError("The repository has no commit yet, so there is nothing to compare with.")
    text = f'"{ref}" is not a commit of this repository.'
    if shallow.output.strip() == "true":
        text += " The clone is shallow: fetch that commit first (in CI, set fetch-depth)."
    return UsageError(text)


def _compare(repository: Repository, commit: str, prefix: str, difference: WorkTreeChanges) -> None:
    command = ["diff-index", "-z", "--raw", "--no-renames", "--ignore-submodules=dirty"]
    records = repository.records(*repository.without_filters(), *command, commit, "--")
    in_commit: dict[str, tuple[str, str]] = {}
    for facts, path in zip(records[::2], records[1::2], strict=True):
        mode, _, object_id, *_ = facts.removeprefix(":").split()
        in_commit[path] = (mode, object_id)
    _read_index(repository, prefix, in_commit, difference)

    for path, (mode, object_id) in in_commit.items():
        if not _NEVER_IN_A_PATH.isdisjoint(path.replace(os.sep, "/").split("/")):
            raise StudioError(f"The commit has a path that git would not check out: {path}")
        if mode == _ABSENT:
            difference.added.add(prefix + path)
        elif mode == _SUBMODULE:
            _compare_submodule(repository, path, object_id, prefix, difference)
        elif not _holds(repository.root / path, object_id):
            difference.former[prefix + path] = Blob(repository, object_id, mode == _LINK)


def _read_index(
    repository: Repository,
    prefix: str,
    in_commit: dict[str, tuple[str, str]],
    difference: WorkTreeChanges,
) -> None:
    """Adds to `in_commit` what comparing with the index passes over."""
    command = ["ls-files", "-z", "-v", "--stage", "--cached", "--others", "--exclude-standard"]
    for record in repository.records(*command):
        tag = record[0]
        if tag == "?":
            path = record[2:].removesuffix("/")
            in_commit.setdefault(path, (_ABSENT, ""))
            difference.present.append(prefix + path)
            continue
        facts, _, path = record.partition("\t")
        _, mode, object_id, _ = facts.split()
        difference.present.append(prefix + path)
        if mode == _LINK:
            difference.links.append(prefix + path)
        if tag in "Ss" and not os.path.lexists(repository.root / path):
            # What a sparse checkout leaves out is missing on both sides.
            in_commit.pop(path, None)
        elif tag != "H" or (
            mode == _SUBMODULE and os.path.lexists(repository.root / path / ".git")
        ):
            in_commit.setdefault(path, (mode, object_id))


def _compare_submodule(
    outer: Repository, path: str, commit: str, prefix: str, difference: WorkTreeChanges
) -> None:
    inner = Repository(outer.world, outer.root / path)
    if os.path.lexists(inner.root / ".git") and inner.commit_of(commit):
        _compare(inner, commit, f"{prefix}{path}/", difference)
    else:
        difference.notes.append(
            f"The submodule {prefix}{path} is not compared: its earlier commit is not here."
        )


def _as_stored(path: Path) -> bytes | Unreadable:
    if os.path.islink(path):
        return os.fsencode(os.readlink(path))
    return read_bytes(path, limits.JSON_BYTES)


def _holds(path: Path, object_id: str) -> bool:
    """Git lists every file whose time has changed."""
    data = _as_stored(path)
    return isinstance(data, bytes) and is_stored_as(data, object_id)


def read_former(difference: WorkTreeChanges, paths: Sequence[str]) -> dict[str, bytes]:
    """What these paths held at the commit."""
    by_repository: dict[Repository, dict[str, str]] = {}
    for path in paths:
        blob = difference.former[path]
        by_repository.setdefault(blob.repository, {})[path] = blob.id
    contents: dict[str, bytes] = {}
    for repository, ids in by_repository.items():
        contents |= _read_blobs(repository, ids)
    return contents


def _read_blobs(repository: Repository, ids: dict[str, str]) -> dict[str, bytes]:
    asked = "".join(f"{object_id}\n" for object_id in ids.values())
    answer = repository.ask("cat-file", "--batch-check=%(objectsize)", given=asked)
    lines = iter(answer.output.splitlines())
    sizes = {}
    for path in ids:
        size = next(lines, "")
        if not size.isdecimal():
            raise StudioError(
                f"This clone lacks the commit's copy of {path}, and nothing is fetched here. "
                "In a partial clone, `git diff REF` fetches it."
            )
        sizes[path] = int(size)
    if sum(sizes.values()) > limits.INSTALL_BYTES:
        raise StudioError(f"The commit's skill files have over {limits.INSTALL_BYTES:,} bytes.")

    code, output, _ = repository.run(["cat-file", "--batch"], asked)
    if code:
        raise StudioError("Git cannot read the commit's files. See: git fsck")
    contents = {}
    end = -1
    for path, length in sizes.items():
        start = output.index(b"\n", end + 1) + 1
        end = start + length
        contents[path] = output[start:end]
    return contents

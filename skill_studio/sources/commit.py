"""How the working tree differs from a commit. Git only reads, and never connects."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from skill_studio.core import limits
from skill_studio.core.errors import StudioError, UsageError
from skill_studio.core.text import one_line
from skill_studio.sources.processes.git import (
    LINK_MODE,
    OBJECT_ID,
    SUBMODULE_MODE,
    Git,
    batch_contents,
    is_stored_as,
)
from skill_studio.sources.processes.run import ProgramResult
from skill_studio.sources.reader import read_bytes
from skill_studio.sources.repository import repository_root
from skill_studio.sources.world import World

_ABSENT = "000000"
_NEVER_IN_A_PATH = frozenset({"", ".", "..", ".git"})


def _git_in(world: World, root: Path) -> Git:
    """Git in a work tree of the user's own, which may have any number of files."""
    return Git(world, root, bounds_listings=False)


def _ask(git: Git, *words: str, given: str = "") -> ProgramResult:
    return git.run(f"--work-tree={git.folder}", *words, given=given.encode())


def _records(git: Git, *words: str) -> list[str]:
    answer = _ask(git, *words)
    if not answer.is_ok:
        raise StudioError(f"Git cannot read the commit without fetching: {one_line(answer.errors)}")
    return os.fsdecode(answer.output).split("\0")[:-1]


def _commit_of(git: Git, ref: str) -> str:
    """The id of the commit that `ref` names; empty when there is none."""
    if not ref or ref.startswith("-") or not ref.isprintable():
        return ""
    answer = _ask(git, "rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")
    commit = os.fsdecode(answer.output).strip()
    return commit if answer.is_ok and OBJECT_ID.fullmatch(commit) else ""


class Blob(NamedTuple):
    """A file as a commit stores it, in the repository or in a submodule."""

    git: Git
    id: str
    is_link: bool


@dataclass
class WorkTreeChanges:
    """How the working tree differs from a commit.

    Paths are relative to the root, with `/`. An ignored file is in none of these.
    """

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
    git = _git_in(world, root)
    commit = _commit_of(git, ref)
    if not commit:
        raise _no_commit(git, ref)
    difference = WorkTreeChanges(root, commit)
    _compare(git, commit, "", difference)
    return difference


def _no_commit(git: Git, ref: str) -> StudioError:
    shallow = _ask(git, "rev-parse", "--is-shallow-repository")
    if not shallow.is_ok:
        return StudioError(f"Git cannot read the repository: {one_line(shallow.errors)}")
    if not _commit_of(git, "HEAD"):
        return UsageError("The repository has no commit yet, so there is nothing to compare with.")
    text = f'"{ref}" is not a commit of this repository.'
    if shallow.output.strip() == b"true":
        text += " The clone is shallow: fetch that commit first (in CI, set fetch-depth)."
    return UsageError(text)


def _compare(git: Git, commit: str, prefix: str, difference: WorkTreeChanges) -> None:
    command = ["diff-index", "-z", "--raw", "--no-renames", "--ignore-submodules=dirty"]
    records = _records(git, *git.without_filters(), *command, commit, "--")
    in_commit: dict[str, tuple[str, str]] = {}
    for facts, path in zip(records[::2], records[1::2], strict=True):
        mode, _, object_id, *_ = facts.removeprefix(":").split()
        in_commit[path] = (mode, object_id)
    _read_index(git, prefix, in_commit, difference)

    for path, (mode, object_id) in in_commit.items():
        if not _NEVER_IN_A_PATH.isdisjoint(path.replace(os.sep, "/").split("/")):
            raise StudioError(f"The commit has a path that git would not check out: {path}")
        if mode == _ABSENT:
            difference.added.add(prefix + path)
        elif mode == SUBMODULE_MODE:
            _compare_submodule(git, path, object_id, prefix, difference)
        elif not _holds(git.folder / path, object_id):
            difference.former[prefix + path] = Blob(git, object_id, mode == LINK_MODE)


def _read_index(
    git: Git, prefix: str, in_commit: dict[str, tuple[str, str]], difference: WorkTreeChanges
) -> None:
    """Note the paths that are present, and add to `in_commit` what the diff passes over."""
    command = ["ls-files", "-z", "-v", "--stage", "--cached", "--others", "--exclude-standard"]
    for record in _records(git, *command):
        tag = record[0]
        if tag == "?":
            path = record[2:].removesuffix("/")
            in_commit.setdefault(path, (_ABSENT, ""))
            difference.present.append(prefix + path)
            continue
        facts, _, path = record.partition("\t")
        _, mode, object_id, _ = facts.split()
        difference.present.append(prefix + path)
        if mode == LINK_MODE:
            difference.links.append(prefix + path)
        if tag in "Ss" and not os.path.lexists(git.folder / path):
            # What a sparse checkout leaves out is missing on both sides.
            in_commit.pop(path, None)
        elif tag != "H" or (mode == SUBMODULE_MODE and os.path.lexists(git.folder / path / ".git")):
            in_commit.setdefault(path, (mode, object_id))


def _compare_submodule(
    outer: Git, path: str, commit: str, prefix: str, difference: WorkTreeChanges
) -> None:
    inner = _git_in(outer.world, outer.folder / path)
    if os.path.lexists(inner.folder / ".git") and _commit_of(inner, commit):
        _compare(inner, commit, f"{prefix}{path}/", difference)
    else:
        difference.notes.append(
            f"The submodule {prefix}{path} is not compared: its earlier commit is not here."
        )


def _holds(path: Path, object_id: str) -> bool:
    """Whether the file is as it was stored. Git lists every file whose time has changed."""
    if os.path.islink(path):
        return is_stored_as(os.fsencode(os.readlink(path)), object_id)
    data = read_bytes(path, limits.JSON_BYTES)
    return isinstance(data, bytes) and is_stored_as(data, object_id)


def read_former(difference: WorkTreeChanges, paths: Sequence[str]) -> dict[str, bytes]:
    """What these paths held at the commit."""
    by_repository: dict[Git, dict[str, str]] = {}
    for path in paths:
        blob = difference.former[path]
        by_repository.setdefault(blob.git, {})[path] = blob.id
    contents: dict[str, bytes] = {}
    for git, ids in by_repository.items():
        contents |= _read_blobs(git, ids)
    return contents


def _read_blobs(git: Git, ids: dict[str, str]) -> dict[str, bytes]:
    asked = "".join(f"{object_id}\n" for object_id in ids.values())
    answer = _ask(git, "cat-file", "--batch-check=%(objectsize)", given=asked)
    lines = iter(answer.output.splitlines())
    total = 0
    for path in ids:
        size = next(lines, b"")
        if not size.isdigit():
            raise StudioError(
                f"This clone lacks the commit's copy of {path}, and nothing is fetched here. "
                "In a partial clone, `git diff REF` fetches it."
            )
        total += int(size)
    if total > limits.INSTALL_BYTES:
        raise StudioError(f"The commit's skill files have over {limits.INSTALL_BYTES:,} bytes.")

    code, output, _ = _ask(git, "cat-file", "--batch=%(objectsize)", given=asked)
    if code:
        raise StudioError("Git cannot read the commit's files. See: git fsck")
    return dict(zip(ids, batch_contents(output), strict=True))

"""Finding what lock rows name in their sources. Each repository is fetched once."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from skill_studio.core.errors import StudioError
from skill_studio.core.parser import Parser
from skill_studio.core.progress import Cancelled, ProgressTracker
from skill_studio.sources.installs import Origin, SourceKind
from skill_studio.sources.locks.file import LOCAL_TYPE, LOCK_FILE, LockRow
from skill_studio.sources.origins.address import Address, check_ref, check_remote, sub_folder
from skill_studio.sources.origins.candidates import Candidate
from skill_studio.sources.origins.fetching import OpenSource, fetch
from skill_studio.sources.origins.repository import Repository, fetched_repository
from skill_studio.sources.origins.tree import Allowance, escapes
from skill_studio.sources.repository import repository_root
from skill_studio.sources.world import World

_GITHUB_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9-]*/[\w.-]+", re.ASCII)


class WantedSkill(NamedTuple):
    name: str
    address: Address
    hash: str = ""
    """The hash of its files. With neither this nor `tree_id`, whatever the ref holds is taken."""
    tree_id: str = ""
    """Git's id of the skill's folder."""
    is_path_known: bool = True


class RestoredSkill(NamedTuple):
    candidate: Candidate
    commit: str


def origin_of(row: LockRow, project: Path) -> Origin:
    """Where a row says that its skill comes from, checked as `install` checks a source."""
    address = _address(row, project)
    return Origin(address.kind, address.location, row.follows, address.path, row.commit)


def wanted_by(row: LockRow, project: Path) -> WantedSkill:
    address = _address(row, project)
    if not row.hash:
        raise _refused(row, "It has no computedHash.")
    if address.kind is SourceKind.GIT:
        return WantedSkill(row.name, address, row.hash, is_path_known=row.path is not None)
    folder = Path(address.target)
    checkout = repository_root(folder)
    if row.commit and checkout:
        path = sub_folder(folder.relative_to(checkout).as_posix())
        address = Address(SourceKind.GIT, str(checkout), row.commit, path)
        return WantedSkill(row.name, address, row.hash)
    return WantedSkill(row.name, address, row.hash, is_path_known=False)


def _address(row: LockRow, project: Path) -> Address:
    source = row.source
    try:
        if not source or not source.replace("\u3000", " ").isprintable():
            raise StudioError("It names no source.")
        if escapes(row.path or ""):
            raise StudioError("Its skillPath leads out of the source.")
        check_ref(row.ref)
        check_ref(row.follows)
        if row.source_type == LOCAL_TYPE:
            return Address(SourceKind.FOLDER, os.path.normpath(project / source))
        if row.source_type == "github" and _GITHUB_NAME.fullmatch(source):
            source = f"https://github.com/{source.removesuffix('.git')}.git"
        if not os.path.isabs(source):
            check_remote(source)
        return Address(SourceKind.GIT, source, row.ref, sub_folder(row.path or ""))
    except StudioError as error:
        raise _refused(row, str(error)) from None


def _refused(row: LockRow, why: str) -> StudioError:
    return StudioError(f'The entry "{row.name}" of {LOCK_FILE} is refused. {why}')


def restore(
    world: World, wanted: Sequence[WantedSkill], parser: Parser, tracker: ProgressTracker | None
) -> dict[WantedSkill, RestoredSkill]:
    """Every wanted skill, or an error. Together they keep to the limits of one install."""
    tracker = tracker or ProgressTracker()
    by_source: dict[tuple[SourceKind, str], list[WantedSkill]] = {}
    for each in dict.fromkeys(wanted):
        place = each.address.location.rstrip("/")
        if each.address.kind is SourceKind.GIT and not place.startswith(("/", "file:")):
            place = place.removesuffix(".git")
        by_source.setdefault((each.address.kind, place), []).append(each)
    allowance = Allowance("What the lock file names")
    restored = {}
    for group in by_source.values():
        try:
            for each, found in _from_source(world, group, parser, tracker):
                for file in found.candidate.files.values():
                    allowance.spend(len(file.data))
                restored[each] = found
        except Cancelled:
            raise
        except (StudioError, OSError) as error:
            raise StudioError(f"{error} Nothing was changed.") from None
    return restored


def _from_source(
    world: World, group: Sequence[WantedSkill], parser: Parser, tracker: ProgressTracker
) -> Iterator[tuple[WantedSkill, RestoredSkill]]:
    address = group[0].address
    if address.kind is SourceKind.FOLDER:
        candidates = fetch(world, address, parser, tracker, every_skill=True).candidates
        for each in group:
            candidate = _matching(each, candidates)
            if candidate is None:
                raise _mismatch(world, each, candidates)
            yield each, RestoredSkill(candidate, "")
        return
    refs = [each.address.ref for each in group]
    with fetched_repository(world, address, tracker, refs) as repository:
        repository.expect(each.address for each in group if each.is_path_known)
        for each in group:
            yield each, _from_history(world, each, repository, parser, tracker)


def _from_history(
    world: World,
    wanted: WantedSkill,
    repository: Repository,
    parser: Parser,
    tracker: ProgressTracker,
) -> RestoredSkill:
    """The skill at the newest commit with its hash, which tells the commit if a row names none."""
    path = wanted.address.path
    only = [path] if wanted.is_path_known else None
    newest: Sequence[Candidate] | None = None
    for commit in repository.versions(wanted.address.ref, path):
        if wanted.tree_id and repository.object_id(f"{commit}:{path}") != wanted.tree_id:
            continue
        source = OpenSource(world, repository.tree(commit), wanted.address, parser, tracker)
        candidates, _ = source.read(only)
        candidate = _matching(wanted, candidates)
        if candidate:
            return RestoredSkill(candidate, commit)
        if newest is None:
            newest = candidates
        if only is None:
            break
    raise _mismatch(world, wanted, newest)


def _matching(wanted: WantedSkill, candidates: Sequence[Candidate]) -> Candidate | None:
    for candidate in candidates:
        if not candidate.refusal and (not wanted.hash or candidate.has_hash(wanted.hash)):
            return candidate
    return None


def _mismatch(
    world: World, wanted: WantedSkill, candidates: Sequence[Candidate] | None
) -> StudioError:
    address = wanted.address
    source = Origin(address.kind, address.location, address.ref, address.path).describe(world)
    if candidates is None:
        return StudioError(f"No recent commit of {source} holds {wanted.name} as it was installed.")
    if not candidates:
        return StudioError(f"{wanted.name} is not in {source}.")
    if len(candidates) == 1 and candidates[0].refusal:
        return StudioError(f"{wanted.name} is refused: {candidates[0].refusal}")
    return StudioError(
        f"The hash of {wanted.name} in {LOCK_FILE} does not match its files in {source}. "
        "The source or the lock file has changed since it was locked."
    )

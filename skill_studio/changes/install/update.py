"""Comparing installed skills with their sources, and the plan that updates them."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from skill_studio.changes.edits.frontmatter import with_name
from skill_studio.changes.install.merge import FolderMerge, is_edited, merge
from skill_studio.changes.install.records import fetched_record
from skill_studio.changes.locking.following import bookkeeping_plan
from skill_studio.changes.plan import Operation, Plan
from skill_studio.changes.targets import OWN_TIERS
from skill_studio.core.errors import StudioError
from skill_studio.core.parser import Parser
from skill_studio.core.progress import Cancelled, ProgressTracker
from skill_studio.core.skill import SKILL_FILE, Skill
from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.installs import FileDigest, Origin, Record, SourceKind, read_record
from skill_studio.sources.origins.address import Address, check_zip_encoding
from skill_studio.sources.origins.candidates import Candidate, Fetched, fetch
from skill_studio.sources.origins.tree import File
from skill_studio.sources.provenance import provenance
from skill_studio.sources.reader import read_bytes
from skill_studio.sources.world import World

_MOST_NAMED = 10


class UpdateStatus(StrEnum):
    CURRENT = "current"
    OUTDATED = "outdated"
    CONFLICT = "conflict"
    FAILED = "failed"


class SkillUpdate(NamedTuple):
    """An installed skill beside what its source has now."""

    name: str
    record: Record | None = None
    fetched: Fetched | None = None
    """The source as it is now."""
    candidate: Candidate | None = None
    merge: FolderMerge = FolderMerge()
    failure: str = ""

    @property
    def origin(self) -> Origin | None:
        return self.fetched.origin if self.fetched else None

    @property
    def status(self) -> UpdateStatus:
        if self.failure:
            return UpdateStatus.FAILED
        if self.merge.conflicts:
            return UpdateStatus.CONFLICT
        if self.merge.operations:
            return UpdateStatus.OUTDATED
        return UpdateStatus.CURRENT


def find_updates(
    catalog: Catalog, skills: Sequence[Skill], tracker: ProgressTracker, zip_encoding: str
) -> list[SkillUpdate]:
    """The update of each skill, or with none given, of all that we installed.

    Each source is fetched once, and one that fails costs only its own skills.
    """
    world = catalog.world
    updates: list[SkillUpdate] = []
    if zip_encoding:
        check_zip_encoding(zip_encoding)
    for skill in skills:
        _check_is_ours(world, skill)
    by_source: dict[Address, list[SkillUpdate]] = {}
    for update in _with_records(world, skills or catalog.skills):
        if update.record:
            kind, location, ref, *_ = update.record.origin
            encoding = update.record.zip_encoding
            if zip_encoding and kind == SourceKind.ARCHIVE:
                encoding = zip_encoding
            address = Address(SourceKind(kind), location, ref, zip_encoding=encoding)
            by_source.setdefault(address, []).append(update)
        else:
            updates.append(update)
    for address, group in by_source.items():
        try:
            updates += list(_compared(world, address, catalog.rules.parser, group, tracker))
        except Cancelled:
            raise
        except (StudioError, OSError) as error:
            updates += (update._replace(failure=str(error)) for update in group)
    return sorted(updates, key=lambda update: update.name)


def _check_is_ours(world: World, skill: Skill) -> None:
    if skill.folder and skill.tier in OWN_TIERS and read_record(world, skill.folder):
        return
    message = f"{skill.name} was not installed by Skill Studio, so there is no source to follow."
    other = provenance(world, skill)
    if other:
        lock_file = world.pretty(other.recorded_in)
        message += f" {lock_file} records it, so use the installer that wrote that."
    raise StudioError(message)


def _with_records(world: World, skills: Iterable[Skill]) -> Iterator[SkillUpdate]:
    own = [skill for skill in skills if skill.tier in OWN_TIERS]
    first_by_file = {skill.real_path: skill for skill in reversed(own)}
    for skill in first_by_file.values():
        try:
            record = read_record(world, skill.folder) if skill.folder else None
            if record:
                yield SkillUpdate(skill.name, record)
        except StudioError as error:
            yield SkillUpdate(skill.name, failure=str(error))


def _compared(
    world: World,
    address: Address,
    parser: Parser,
    group: list[SkillUpdate],
    tracker: ProgressTracker,
) -> Iterator[SkillUpdate]:
    if os.path.isabs(address.target) and not os.path.exists(address.target):
        raise StudioError(f"Its source {world.pretty(address.target)} no longer exists.")
    if address.zip_encoding:
        check_zip_encoding(address.zip_encoding)
    records = [(update, update.record) for update in group if update.record]
    fetched = fetch(
        world, address, parser, tracker, only=[record.origin.path for _, record in records]
    )
    by_path = {candidate.path: candidate for candidate in fetched.candidates}
    for update, record in records:
        candidate = by_path.get(record.origin.path)
        if candidate is None:
            yield update._replace(
                failure=f"Its source no longer has a skill at {record.origin.path or 'the top'}."
            )
        elif candidate.refusal:
            yield update._replace(failure=candidate.refusal)
        else:
            merged = merge(record.folder, *_as_renamed(record, candidate, parser))
            yield update._replace(fetched=fetched, candidate=candidate, merge=merged)


def _as_renamed(
    record: Record, candidate: Candidate, parser: Parser
) -> tuple[Mapping[str, FileDigest], Mapping[str, File]]:
    """The installed and offered files under the skill's name here, so a rename is no local edit."""
    name = record.folder.name
    offered = candidate.files[SKILL_FILE]
    was = record.files.get(SKILL_FILE)
    here = read_bytes(record.folder / SKILL_FILE)
    if (
        name == candidate.name
        or was in (None, FileDigest.of(*offered))
        or not isinstance(here, bytes)
    ):
        return record.files, candidate.files
    own = parser.read(here).header.name.strip()
    given = parser.read(offered.data).header.name.strip()
    if own != name or not given:
        return record.files, candidate.files
    installed = dict(record.files)
    as_installed = with_name(here, name, given, parser) or here
    if was and not is_edited(as_installed, was):
        installed[SKILL_FILE] = FileDigest.of(here, was.is_executable)
    renamed = offered._replace(data=with_name(offered.data, given, name, parser) or offered.data)
    return installed, {**candidate.files, SKILL_FILE: renamed}


def update_plan(world: World, updates: Sequence[SkillUpdate], *, overwrite: bool = False) -> Plan:
    """The plan. A skill with a conflict is left whole, unless `overwrite` lets the source win."""
    operations: list[Operation] = []
    records = []
    names = []
    notes = []
    warnings = []
    for update in updates:
        name, record, fetched, candidate, merged, failure = update
        edited = ", ".join(merged.conflicts[:_MOST_NAMED])
        if not (record and fetched and candidate):
            warnings.append(f"{name} is not updated. {failure}")
        elif edited and not overwrite:
            warnings.append(f"{name} is not updated: {edited} changed both here and in its source.")
        else:
            # Where the same edit was made on both sides, only the record has to catch up.
            is_same = record.files == candidate.stamps
            if not is_same:
                if fetched.warning and fetched.warning not in warnings:
                    warnings.append(fetched.warning)
                operations += merged.operations
                new_record = fetched_record(record.folder, fetched, candidate)
                records.append((new_record, candidate.contents))
                names.append(name)
            now = fetched.origin._replace(path=candidate.path).describe(world)
            notes.append(f"{name} is up to date." if is_same else f"{name} follows {now}.")
            if edited:
                warnings.append(
                    f"{name}: your edits to {edited} are overwritten; undo brings them back."
                )
    bookkeeping = bookkeeping_plan(world, records)
    operations += bookkeeping.operations
    notes += bookkeeping.notes
    warnings += bookkeeping.warnings
    if not updates:
        notes.append("No skill here was installed by Skill Studio.")
    subject = names[0] if len(names) == 1 else plural(len(names), "skill")
    return Plan(f"Update {subject}", tuple(operations), tuple(notes), tuple(warnings))

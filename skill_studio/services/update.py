"""Bringing the skills that we installed up to date with their sources."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from skill_studio.changes.edits.frontmatter import with_name
from skill_studio.changes.install.merge import FolderMerge, is_edited, merge
from skill_studio.changes.locking.bookkeeping import fetched_record, with_bookkeeping
from skill_studio.changes.plan import Operation, Plan, subject_of
from skill_studio.changes.targets import OWN_TIERS
from skill_studio.core.errors import StudioError
from skill_studio.core.parser import Parser
from skill_studio.core.phrases import first_few
from skill_studio.core.progress import Cancelled, ProgressTracker
from skill_studio.core.skill import SKILL_FILE, Skill
from skill_studio.diagnosis.review.report import Review, ReviewedSkill, review
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.installs import FileDigest, Origin, Record, SourceKind, read_record
from skill_studio.sources.origins.address import Address, check_zip_encoding
from skill_studio.sources.origins.candidates import Candidate, Fetched
from skill_studio.sources.origins.fetching import fetch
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


@dataclass(frozen=True, slots=True)
class UpdateProposal:
    """What an update would bring in. The one question left is whether to overwrite edits."""

    world: World
    updates: list[SkillUpdate]
    reviews: dict[Candidate, Review]
    """The review of each skill whose files would change, against the installed copy."""

    @property
    def conflicts(self) -> list[SkillUpdate]:
        return [update for update in self.updates if update.status is UpdateStatus.CONFLICT]

    @property
    def overwrites(self) -> list[Plan]:
        """For each conflict, what overwriting the user's edits would do."""
        return [
            Plan(f"{each.name} has local edits. Overwriting would do this:", each.merge.operations)
            for each in self.conflicts
        ]

    @property
    def has_failures(self) -> bool:
        return any(update.failure for update in self.updates)

    def incoming(self, *, with_conflicts: bool = True) -> list[ReviewedSkill]:
        """The skills whose files would be written."""
        skills = {}
        for update in self.updates:
            candidate = update.candidate
            is_left_out = update.status is UpdateStatus.CONFLICT and not with_conflicts
            if update.origin and candidate in self.reviews and not is_left_out:
                skills[candidate] = ReviewedSkill(update.origin, candidate, self.reviews[candidate])
        return list(skills.values())

    def plan(self, *, overwrite: bool) -> Plan:
        """The change that updates them. One with a conflict stays whole, unless `overwrite`."""
        operations: list[Operation] = []
        records = []
        names = []
        notes = []
        warnings = []
        for name, record, fetched, candidate, merged, failure in self.updates:
            edited = first_few(merged.conflicts, _MOST_NAMED)
            if not (record and fetched and candidate):
                warnings.append(f"{name} is not updated. {failure}")
                continue
            if edited and not overwrite:
                warnings.append(
                    f"{name} is not updated: {edited} changed both here and in its source."
                )
                continue
            if record.files == candidate.stamps:
                notes.append(f"{name} is up to date.")
            else:
                if fetched.warning and fetched.warning not in warnings:
                    warnings.append(fetched.warning)
                # Where the same edit was made on both sides, only the record has to catch up.
                operations += merged.operations
                new_record = fetched_record(record.folder, fetched, candidate)
                records.append((new_record, candidate.contents))
                names.append(name)
                notes.append(f"{name} follows {new_record.origin.describe(self.world)}.")
            if edited:
                warnings.append(
                    f"{name}: your edits to {edited} are overwritten; undo brings them back."
                )
        if not self.updates:
            notes.append("No skill here was installed by Skill Studio.")
        plan = Plan(f"Update {subject_of(names)}", tuple(operations), tuple(notes), tuple(warnings))
        return with_bookkeeping(self.world, plan, records)


def installed_by_us(world: World, skills: Iterable[Skill]) -> list[Skill]:
    """Those of the skills that have a source which we can follow."""
    ours = []
    for skill in skills:
        origin = provenance(world, skill)
        if origin and origin.is_ours:
            ours.append(skill)
    return ours


def prepare(
    catalog: Catalog, skills: Sequence[Skill], tracker: ProgressTracker, zip_encoding: str = ""
) -> UpdateProposal:
    """The proposal for these skills, or with none given, for all that we installed.

    Each source is fetched once, and one that fails costs only its own skills.
    """
    world = catalog.world
    if zip_encoding:
        check_zip_encoding(zip_encoding)
    for skill in skills:
        _check_is_ours(world, skill)
    updates = []
    by_source: dict[Address, list[tuple[str, Record]]] = {}
    own = [skill for skill in skills or catalog.skills if skill.tier in OWN_TIERS]
    first_by_file = {skill.real_path: skill for skill in reversed(own)}
    for skill in first_by_file.values():
        try:
            record = read_record(world, skill.folder) if skill.folder else None
        except StudioError as error:
            updates.append(SkillUpdate(skill.name, failure=str(error)))
            continue
        if record:
            by_source.setdefault(_address(record, zip_encoding), []).append((skill.name, record))
    for address, group in by_source.items():
        try:
            updates += list(_compared(catalog, address, group, tracker))
        except Cancelled:
            raise
        except (StudioError, OSError) as error:
            updates += (SkillUpdate(name, record, failure=str(error)) for name, record in group)
    updates.sort(key=lambda update: update.name)
    reviews = {}
    for update in updates:
        if update.record and update.candidate and update.status is not UpdateStatus.CURRENT:
            reviews[update.candidate] = review(catalog, update.candidate, update.record.folder)
    return UpdateProposal(world, updates, reviews)


def _address(record: Record, zip_encoding: str) -> Address:
    kind, location, ref, *_ = record.origin
    if not zip_encoding or kind != SourceKind.ARCHIVE:
        zip_encoding = record.zip_encoding
    return Address(SourceKind(kind), location, ref, zip_encoding=zip_encoding)


def _check_is_ours(world: World, skill: Skill) -> None:
    if skill.folder and skill.tier in OWN_TIERS and read_record(world, skill.folder):
        return
    message = f"{skill.name} was not installed by Skill Studio, so there is no source to follow."
    other = provenance(world, skill)
    if other:
        lock_file = world.pretty(other.recorded_in)
        message += f" {lock_file} records it, so use the installer that wrote that."
    raise StudioError(message)


def _compared(
    catalog: Catalog, address: Address, group: list[tuple[str, Record]], tracker: ProgressTracker
) -> Iterator[SkillUpdate]:
    world = catalog.world
    parser = catalog.rules.parser
    if os.path.isabs(address.target) and not os.path.exists(address.target):
        raise StudioError(f"Its source {world.pretty(address.target)} no longer exists.")
    if address.zip_encoding:
        check_zip_encoding(address.zip_encoding)
    paths = [record.origin.path for _, record in group]
    fetched = fetch(world, address, parser, tracker, only=paths)
    by_path = {candidate.path: candidate for candidate in fetched.candidates}
    for name, record in group:
        candidate = by_path.get(record.origin.path)
        if candidate is None:
            failure = f"Its source no longer has a skill at {record.origin.path or 'the top'}."
            yield SkillUpdate(name, record, failure=failure)
        elif candidate.refusal:
            yield SkillUpdate(name, record, failure=candidate.refusal)
        else:
            merged = merge(record.folder, *_as_renamed(record, candidate, parser))
            yield SkillUpdate(name, record, fetched, candidate, merged)


def _as_renamed(
    record: Record, candidate: Candidate, parser: Parser
) -> tuple[Mapping[str, FileDigest], Mapping[str, File]]:
    """The installed and offered files under the skill's name here, so a rename is no local edit."""
    name = record.folder.name
    offered = candidate.files[SKILL_FILE]
    was = record.files.get(SKILL_FILE)
    here = read_bytes(record.folder / SKILL_FILE)
    is_unchanged = was in (None, FileDigest.of(*offered))
    if name == candidate.name or is_unchanged or not isinstance(here, bytes):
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

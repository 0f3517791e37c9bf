"""Carrying out a plan, all or nothing."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from skill_studio.changes import disk
from skill_studio.changes.journal import trash
from skill_studio.changes.journal.entries import Journal, JournalEntry, new_token
from skill_studio.changes.journal.outcomes import cause, explained, partly_taken_back
from skill_studio.changes.journal.recovery import close, recover_locked, roll_back
from skill_studio.changes.journal.size_limits import prune_versions, trim_journal
from skill_studio.changes.journal.stage import Staging
from skill_studio.changes.journal.steps import Rewrite, Step, Transfer
from skill_studio.changes.plan import ConflictError, Plan
from skill_studio.changes.windows import patiently
from skill_studio.core.errors import StudioError
from skill_studio.sources.world import World

_NOT_RECORDED = "The edit is saved, but cannot be undone"


def apply(plan: Plan, world: World) -> list[str]:
    """Make the change and journal it. Returns what else happened that the user must be told.

    What it raises, a `KeyboardInterrupt` too, says what state the files are in.
    """
    if plan.is_empty:
        return []
    journal = Journal(world)
    with ExitStack() as held:
        with explained(world, f"{plan.title} failed, and nothing was changed"):
            held.enter_context(journal.locked())
            recovery = recover_locked(journal, world)
        if recovery is None:
            return _apply_locked(plan, journal, world)
        # Recovery changes what is next to undo, and what the trash holds.
        if plan.is_replay or plan.deletes:
            raise StudioError(f"{recovery} Nothing else was changed; try again.")
        try:
            return [recovery, *_apply_locked(plan, journal, world)]
        except StudioError as error:
            error.args = (f"{recovery} Then: {error}",)
            raise


def record_edit(world: World, path: Path, before: bytes, after: bytes) -> list[str]:
    """Journal an edit that another program has made, and return notices as `apply` does.

    The file itself is not touched, so no failure here can cost the edit.
    """
    journal = Journal(world)
    with explained(world, _NOT_RECORDED), journal.locked():
        recovery = recover_locked(journal, world)
        notices = [recovery] if recovery else []
        if os.path.lexists(journal.pending):
            raise StudioError(f"{_NOT_RECORDED}: another change was interrupted.")
        token = new_token(world)
        backup = journal.trash / token / "1" / path.name
        backup.parent.mkdir(parents=True)
        disk.write_new(backup, before, disk.PRIVATE_FILE)
        step = Rewrite(path, disk.digest(before), disk.digest(after), backup, is_save=True)
        number = max(journal.numbers(), default=0) + 1
        entry = JournalEntry(number, token, f"Edit {world.pretty(path)}", world.cwd, (step,))
        journal.write(journal.file(number), entry)
        with explained(world, "The edit is saved, but tidying up failed"):
            close(entry, journal)
            return [*notices, *trim_journal(journal), *prune_versions(entry, journal)]


def _apply_locked(plan: Plan, journal: Journal, world: World) -> list[str]:
    if plan.deletes:
        _delete(plan, journal, world)
        return []
    with explained(world, f"{plan.title} failed, and nothing was changed"):
        entry = _entry_for(plan, journal, world)
        if entry.is_redo and not plan.operations:
            patiently(os.unlink, journal.undone_file(entry.number))
            return []
    entry = _carry_out(plan, entry, journal, world)
    notices: list[str] = []
    # The change is made. Whatever cannot be tidied now is left to the next run.
    try:
        notices += _overwritten(entry, world)
        close(entry, journal)
        # Undo and redo never cost what a further undo or redo needs.
        if not plan.is_replay:
            notices += trim_journal(journal)
            notices += prune_versions(entry, journal)
    except OSError as error:
        notices.append(f"The change is made, but tidying up failed: {cause(error, world)}.")
    except KeyboardInterrupt:
        raise _interrupted_late(entry) from None
    return notices


def _delete(plan: Plan, journal: Journal, world: World) -> None:
    state = "What was deleted is gone, and the rest is still in the trash"
    try:
        trash.delete(plan.deletes, journal)
    except OSError as error:
        raise StudioError(f"{plan.title} stopped: {cause(error, world)}. {state}.") from error
    except KeyboardInterrupt:
        raise KeyboardInterrupt(f'"{plan.title}" was interrupted. {state}.') from None


def _entry_for(plan: Plan, journal: Journal, world: World) -> JournalEntry:
    latest = max(journal.numbers(), default=0)
    is_stale_redo = plan.redoes is not None and plan.redoes != journal.next_redo()
    if is_stale_redo or plan.undoes not in (None, latest):
        raise ConflictError("Another change was made or undone in the meantime.")
    number = plan.undoes or plan.redoes or latest + 1
    is_undo = plan.undoes is not None
    is_redo = plan.redoes is not None
    return JournalEntry(number, new_token(world), plan.title, world.cwd, (), is_undo, is_redo)


def _carry_out(plan: Plan, entry: JournalEntry, journal: Journal, world: World) -> JournalEntry:
    staging = Staging(journal, entry.token)
    begun = 0
    try:
        # Written before staging too, so that a kill leaves nothing that the next run cannot find.
        journal.write(journal.pending, entry)
        for operation in plan.operations:
            staging.add(operation)
        disk.flush_folder(journal.staging)
        entry = replace(entry, steps=tuple(staging.steps))
        journal.write(journal.pending, entry)
        for at, step in enumerate(entry.steps):
            begun = at + 1
            if isinstance(step, Rewrite):
                step.write(entry.token, staging.contents[at])
            else:
                step.run(entry.token)
        _commit(entry, journal)
    except (Exception, KeyboardInterrupt) as error:
        if journal.is_committed(entry):
            if isinstance(error, KeyboardInterrupt):
                raise _interrupted_late(entry) from None
            return entry
        if begun and isinstance(error, ConflictError):
            # That step has done nothing, and what it found is not ours to take back.
            begun -= 1
        left = roll_back(entry, entry.steps[:begun], journal, world)
        _raise_with_state(error, entry.title, left, world)
    return entry


def _raise_with_state(error: BaseException, title: str, left: list[Path], world: World) -> NoReturn:
    state = partly_taken_back(left, world)
    if isinstance(error, KeyboardInterrupt):
        ending = state if left else "nothing was changed."
        raise KeyboardInterrupt(f'"{title}" was interrupted, and {ending}') from None
    if left:
        raise StudioError(f"{title} failed: {cause(error, world)}. It {state}") from error
    if isinstance(error, OSError):
        reason = cause(error, world)
        raise StudioError(f"{title} failed, and nothing was changed: {reason}.") from error
    if isinstance(error, StudioError):
        error.args = (f"{error} Nothing was changed.",)
    raise error


def _interrupted_late(entry: JournalEntry) -> KeyboardInterrupt:
    return KeyboardInterrupt(f'"{entry.title}" was already complete when it was interrupted.')


def _commit(entry: JournalEntry, journal: Journal) -> None:
    made = journal.file(entry.number)
    undone = journal.undone_file(entry.number)
    if entry.is_undo and not entry.steps:
        undone.unlink(missing_ok=True)
    else:
        record = replace(entry, steps=_as_left(entry.steps), is_undo=False, is_redo=False)
        if entry.is_undo or entry.is_redo:
            first = journal.read(made if entry.is_undo else undone)
            record = replace(record, title=first.title, folder=first.folder)
        if entry.is_undo:
            journal.undone.mkdir(disk.PRIVATE_FOLDER, exist_ok=True)
        journal.write(undone if entry.is_undo else made, record)
    if entry.is_undo:
        patiently(os.unlink, made)
        disk.flush_folder(journal.folder)


def _as_left(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    """The steps, where something new has the fingerprint that the whole change gave it.

    It is taken again only where a later step reached in, or another program's write would count
    as ours.
    """
    reached: set[Path] = set()
    moved: set[Path] = set()
    result = []
    for step in reversed(steps):
        is_reached = step.path in reached or not moved.isdisjoint(step.path.parents)
        if isinstance(step, Transfer) and step.fingerprint and is_reached:
            step = replace(step, fingerprint=disk.fingerprint(step.path))
        result.append(step)
        reached.update((step.path, *step.path.parents))
        if isinstance(step, Transfer):
            reached.update((step.source, *step.source.parents))
            moved.add(step.source)
    return tuple(reversed(result))


def _overwritten(entry: JournalEntry, world: World) -> Iterator[str]:
    """A notice for each settings file that has changed right after our write.

    A program that read a settings file before our write may have saved it without our values.
    """
    last_steps = {step.path: step for step in entry.steps}
    for path, step in last_steps.items():
        is_ours = True
        with suppress(StudioError, OSError):
            if isinstance(step, Rewrite) and step.values:
                is_ours = disk.digest(disk.current_bytes(path) or b"") == step.after
            elif isinstance(step, Transfer) and step.is_new and step.values:
                is_ours = disk.fingerprint(path) == step.fingerprint
        if not is_ours:
            yield (
                f"Another program wrote {world.pretty(path)} right after this change. "
                "Its version stays, and may lack the change."
            )

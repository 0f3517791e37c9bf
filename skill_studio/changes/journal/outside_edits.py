"""Journalling an edit that another program has made, so that `undo` can take it back."""

import os
from pathlib import Path

from skill_studio.changes import disk
from skill_studio.changes.journal.entries import Journal, JournalEntry, new_token
from skill_studio.changes.journal.outcomes import explained
from skill_studio.changes.journal.recovery import close, recover
from skill_studio.changes.journal.size_limits import prune_versions, trim_journal
from skill_studio.changes.journal.steps import Rewrite
from skill_studio.core.errors import StudioError
from skill_studio.sources.world import World

_NOT_RECORDED = "The edit is saved, but cannot be undone"


def record_edit(world: World, path: Path, before: bytes, after: bytes) -> list[str]:
    """The file itself is not touched, so no failure here can cost the edit.

    Returns what else happened that the user must be told, as `apply` does.
    """
    recovery = recover(world)
    notices = [recovery] if recovery else []
    journal = Journal(world)
    with explained(world, _NOT_RECORDED), journal.locked():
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

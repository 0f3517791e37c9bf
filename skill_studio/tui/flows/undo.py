"""Undo, redo, the list of changes and the trash."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from skill_studio.changes.plan import ConflictError, Plan
from skill_studio.core.errors import StudioError
from skill_studio.core.text import plural
from skill_studio.present.change_list import rewind_lines
from skill_studio.present.lines import BLANK, line, warning_lines
from skill_studio.present.plans import plan_lines
from skill_studio.present.trash import trash_summary
from skill_studio.services.applying import recover
from skill_studio.services.change_list import NO_CHANGE, ListedChange, changes_up_to, listed_changes
from skill_studio.services.rewind import Rewind, RewindConflictError, apply_rewind, plan_rewind
from skill_studio.services.trash import EMPTY, contents, empty_plan, restore_plan
from skill_studio.services.undo import redo_plan, skip_redo_plan, skip_undo_plan, undo_plan
from skill_studio.tui.dialogs.changes import ChangesDialog
from skill_studio.tui.dialogs.dialog import TextDialog
from skill_studio.tui.dialogs.menu import Choice, Menu
from skill_studio.tui.flows.flow import Flows, show_notices
from skill_studio.tui.jobs import in_job

_PURPOSE = "Each change that you make is listed here with its diff, and you can go back to it."


class UndoFlows(Flows):
    async def do_undo(self) -> None:
        await self._replay("Undo", undo_plan, skip_undo_plan)

    async def do_redo(self) -> None:
        await self._replay("Redo", redo_plan, skip_redo_plan)

    async def _replay(
        self, verb: str, make_plan: Callable[..., Plan], make_skip: Callable[..., Plan]
    ) -> None:
        world = self.state.world
        if await self._recovered():
            return
        try:
            await self.carry_out(partial(make_plan, world))
        except ConflictError as conflict:
            forced = partial(make_plan, world, force=True)
            choices = [
                Choice(forced, f"{verb} anyway", "what is there now goes to the trash"),
                Choice(partial(make_skip, world), "Keep the files", "and forget that change"),
            ]
            menu = Menu("Changed since", choices, about=[str(conflict)])
            if chosen := await menu.ask():
                await self.carry_out(chosen)

    async def _recovered(self) -> bool:
        """Whether an interrupted change was taken back, which is all that the key then does."""
        message = await in_job(recover, self.state.world)
        if message:
            self.state.reload()
            self.app.notify(message, severity="warning")
        return bool(message)

    async def do_changes(self) -> None:
        world = self.state.world
        changes = await in_job(listed_changes, world)
        if not changes:
            await TextDialog("Your changes", [line(NO_CHANGE), line((_PURPOSE, "muted"))]).ask()
            return
        dialog = ChangesDialog(world, changes)
        # To say no to a plan leads back to the list.
        while (chosen := await dialog.ask()) and not await self._recovered():
            rewind = await self._rewind_through(changes_up_to(changes, chosen))
            if rewind and await self._carry_out_rewind(rewind):
                return
            dialog = ChangesDialog(world, changes, chosen)

    async def _rewind_through(self, changes: Sequence[ListedChange]) -> Rewind | None:
        make = partial(plan_rewind, self.state.world)
        try:
            return await in_job(make, changes)
        except RewindConflictError as conflict:
            verb = "Redo" if changes[0].is_undone else "Undo"
            forced = partial(make, changes, force=True)
            choices = [Choice(forced, f"{verb} anyway", "see first what that does to the files")]
            if conflict.clear:
                note = f"{verb.lower()} only {plural(len(conflict.clear), 'change')}"
                choices.append(Choice(partial(make, conflict.clear), "Stop short of it", note))
            chosen = await Menu("Changed since", choices, about=[str(conflict)]).ask()
            return await in_job(chosen) if chosen else None

    async def _carry_out_rewind(self, rewind: Rewind) -> bool:
        """Whether the user agreed to it."""
        world = self.state.world
        plan = rewind.plan
        # A long list of changes must not push the warnings out of sight.
        lines = [*warning_lines(plan.warnings), *rewind_lines(rewind, world)]
        diff = await in_job(plan_lines, replace(plan, warnings=()), world)
        lines += [BLANK, *diff] if lines else diff
        if not await TextDialog(plan.title, lines, agree="apply").ask():
            return False
        try:
            applied = await in_job(apply_rewind, rewind, world)
        except StudioError as error:
            # How far it got is too much, and too important, for a notice that fades.
            self.state.reload()
            await TextDialog(plan.title, [line(str(text)) for text in error.args]).ask()
            return True
        self.state.reload()
        self.state.marked_ids.clear()
        show_notices(self.state, applied)
        self.app.notify(f"{plan.title}: done.", timeout=3)
        return True

    async def do_trash(self) -> None:
        world = self.state.world
        found = await in_job(contents, world)
        if not found.rows:
            raise StudioError(EMPTY)
        about = [f"{trash_summary(found)} Choose one to restore."]
        if found.overfull:
            about.append("That is past its limit. The last choice empties it.")
        choices: list[Choice[Callable[[], Plan]]] = []
        for item, _, place in found.rows:
            # The plan is shown first, and warns of a place that is in use.
            restore = partial(restore_plan, world, [item], force=True)
            choices.append(Choice(restore, item.path.name, f"{item.when}  {place}"))
        choices.append(Choice(partial(empty_plan, world), "Empty the trash", "for good"))
        if chosen := await Menu("Trash", choices, about=about).ask():
            await self.carry_out(chosen)

    async def do_empty_trash(self) -> None:
        await self.carry_out(partial(empty_plan, self.state.world))

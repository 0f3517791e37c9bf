"""Undo, redo and the trash."""

from collections.abc import Callable
from functools import partial

from skill_studio.changes.plan import ConflictError, Plan
from skill_studio.core.errors import StudioError
from skill_studio.present.trash import trash_summary
from skill_studio.services.applying import recover
from skill_studio.services.trash import EMPTY, contents, empty_plan, restore_plan
from skill_studio.services.undo import redo_plan, skip_redo_plan, skip_undo_plan, undo_plan
from skill_studio.tui.dialogs.menu import Choice, Menu
from skill_studio.tui.flows.flow import Flows
from skill_studio.tui.jobs import in_job


class UndoFlows(Flows):
    async def do_undo(self) -> None:
        await self._replay("Undo", undo_plan, skip_undo_plan)

    async def do_redo(self) -> None:
        await self._replay("Redo", redo_plan, skip_redo_plan)

    async def _replay(
        self, verb: str, make_plan: Callable[..., Plan], make_skip: Callable[..., Plan]
    ) -> None:
        world = self.state.world
        if message := await in_job(recover, world):
            self.state.reload()
            self.app.notify(message, severity="warning")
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

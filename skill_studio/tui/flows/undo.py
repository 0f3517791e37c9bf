"""Undo, redo and the trash."""

from collections.abc import Callable
from functools import partial

from skill_studio.changes.journal import size_limits
from skill_studio.changes.journal.recovery import recover
from skill_studio.changes.journal.restore import described, empty_plan, restore_plan, trash_items
from skill_studio.changes.journal.trash import size_of
from skill_studio.changes.journal.undo import redo_plan, skip_plan, skip_redo_plan, undo_plan
from skill_studio.changes.plan import ConflictError, Plan
from skill_studio.core.errors import StudioError
from skill_studio.core.phrases import size_text
from skill_studio.core.text import plural
from skill_studio.tui.dialogs.menu import Choice, Menu
from skill_studio.tui.flows.flow import Flows
from skill_studio.tui.jobs import in_job


class UndoFlows(Flows):
    async def do_undo(self) -> None:
        await self._replay("Undo", undo_plan, skip_plan)

    async def do_redo(self) -> None:
        await self._replay("Redo", redo_plan, skip_redo_plan)

    async def _replay(
        self, verb: str, make_plan: Callable[..., Plan], make_skip: Callable[..., Plan]
    ) -> None:
        world = self.state.world
        if message := await in_job(self.app, partial(recover, world)):
            self.state.reload()
            self.app.notify(message, severity="warning")
            return
        try:
            await self.carry_out(partial(make_plan, world))
        except ConflictError as conflict:
            choices: list[Choice[Callable[[], Plan]]] = [
                Choice(
                    partial(make_plan, world, force=True),
                    f"{verb} anyway",
                    "what is there now goes to the trash",
                ),
                Choice(partial(make_skip, world), "Keep the files", "and forget that change"),
            ]
            menu = Menu("Changed since", choices, about=[str(conflict)])
            if chosen := await self.app.push_screen_wait(menu):
                await self.carry_out(chosen)

    async def do_trash(self) -> None:
        world = self.state.world
        items = await in_job(self.app, partial(trash_items, world))
        if not items:
            raise StudioError("The trash is empty.")
        size = await in_job(self.app, lambda: sum(size_of(item.path) for item in items))
        about = [
            f"{plural(len(items), 'item')}, {size_text(size)} of "
            f"{size_text(size_limits.TRASH_BYTES)}. Choose one to restore."
        ]
        # The plan is shown first, and warns of a place that is in use.
        choices: list[Choice[Callable[[], Plan]]] = [
            Choice(
                partial(restore_plan, world, [item], force=True),
                item.path.name,
                f"{item.when}  {described(item, world)}",
            )
            for item in items
        ]
        choices.append(Choice(partial(empty_plan, world), "Empty the trash", "for good"))
        if size > size_limits.TRASH_BYTES:
            about.append("That is past its limit. The last choice empties it.")
        if chosen := await self.app.push_screen_wait(Menu("Trash", choices, about=about)):
            await self.carry_out(chosen)

    async def do_empty_trash(self) -> None:
        await self.carry_out(partial(empty_plan, self.state.world))

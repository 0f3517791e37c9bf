"""Locking a project's skills, and syncing with its lock file."""

from functools import partial

from skill_studio.changes.plan import Plan
from skill_studio.core.phrases import short_name_list
from skill_studio.present.lines import Line
from skill_studio.present.plans import plan_lines
from skill_studio.present.review import incoming_lines
from skill_studio.services import lock, sync
from skill_studio.tui.dialogs.menu import Choice, Menu
from skill_studio.tui.dialogs.progress import with_progress
from skill_studio.tui.dialogs.text import TextDialog
from skill_studio.tui.flows.flow import Flows
from skill_studio.tui.jobs import in_job


class LockFlows(Flows):
    async def do_lock(self) -> None:
        prepare = partial(lock.prepare, self.catalog)
        proposal = await with_progress(self.app, "Locking", prepare)
        if proposal.adoptable:
            choices = [
                Choice(False, "Leave them", "byte for byte"),
                Choice(True, "Pin them too", "fetches their sources"),
            ]
            menu = Menu(
                "Entries with no commit", choices, about=[short_name_list(proposal.adoptable)]
            )
            adopt = await self.app.push_screen_wait(menu)
            if adopt is None:
                return
            if adopt:
                proposal = await with_progress(self.app, "Locking", partial(prepare, adopt=True))
        await self._offer(proposal.plan, [])

    async def do_sync(self) -> None:
        prepare = partial(sync.prepare, self.catalog)
        proposal = await with_progress(self.app, "Reading the lock file's sources", prepare)
        overwrite: bool | None = False
        edited = await in_job(self.app, lambda: list(proposal.conflicts))
        if edited:
            choices = [
                Choice(False, "Keep my edits", "leave these as they are"),
                Choice(True, "Take the lock file's", "shows the diff first"),
            ]
            menu = Menu("Different from the lock file", choices, about=[short_name_list(edited)])
            overwrite = await self.app.push_screen_wait(menu)
        if overwrite is not None:
            plan = await in_job(self.app, partial(proposal.plan, overwrite=overwrite))
            incoming = proposal.incoming(with_conflicts=overwrite)
            await self._offer(plan, incoming_lines(incoming, self.state.world))

    async def _offer(self, plan: Plan, review: list[Line]) -> None:
        """Offer the plan. With nothing to change, show its notes, which are still worth reading."""
        if plan.is_empty:
            lines = plan_lines(plan, self.state.world)
            await self.app.push_screen_wait(TextDialog("Nothing to change", lambda _width: lines))
        else:
            await self.carry_out(lambda: plan, review)

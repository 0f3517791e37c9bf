"""Locking a project's skills, and syncing with its lock file."""

from functools import partial

from skill_studio.changes.locking.arrivals import arrivals, explained_sync_plan
from skill_studio.changes.locking.lock import lock_plan
from skill_studio.changes.locking.project import open_project
from skill_studio.changes.locking.sync import find_steps
from skill_studio.changes.plan import Plan
from skill_studio.core.phrases import some
from skill_studio.tui.dialogs.menu import Choice, Menu
from skill_studio.tui.dialogs.progress import with_progress
from skill_studio.tui.dialogs.text import TextDialog
from skill_studio.tui.flows.confirm import plan_lines
from skill_studio.tui.flows.flow import Flows
from skill_studio.tui.jobs import in_job
from skill_studio.tui.paint.lines import Line
from skill_studio.tui.paint.review import reviews_lines


class LockFlows(Flows):
    async def do_lock(self) -> None:
        project = await in_job(self.app, partial(open_project, self.catalog))
        find = partial(lock_plan, project, self.catalog.rules.parser)
        locking = await with_progress(self.app, "Locking", find)
        if locking.adoptable:
            choices = [
                Choice(False, "Leave them", "byte for byte"),
                Choice(True, "Pin them too", "fetches their sources"),
            ]
            menu = Menu("Entries with no commit", choices, about=[some(locking.adoptable)])
            adopt = await self.app.push_screen_wait(menu)
            if adopt is None:
                return
            if adopt:
                locking = await with_progress(self.app, "Locking", partial(find, adopt=True))
        await self._offer(locking.plan, [])

    async def do_sync(self) -> None:
        catalog = self.catalog
        project = await in_job(self.app, partial(open_project, catalog))
        find = partial(find_steps, project, catalog.rules.parser)
        steps = await with_progress(self.app, "Reading the lock file's sources", find)
        overwrite: bool | None = False
        if edited := [step.standing.name for step in steps if step.loses_edits]:
            choices = [
                Choice(False, "Keep my edits", "leave these as they are"),
                Choice(True, "Take the lock file's", "shows the diff first"),
            ]
            menu = Menu("Different from the lock file", choices, about=[some(edited)])
            overwrite = await self.app.push_screen_wait(menu)
        if overwrite is None:
            return

        def prepare() -> tuple[Plan, list[Line]]:
            plan = explained_sync_plan(catalog, project, steps, overwrite=bool(overwrite))
            taken = [step for step in steps if overwrite or not step.loses_edits]
            reviews = [(each.candidate.name, each.review) for each in arrivals(catalog, taken)]
            return plan, reviews_lines(reviews)

        await self._offer(*await in_job(self.app, prepare))

    async def _offer(self, plan: Plan, review: list[Line]) -> None:
        """With nothing to change, the notes are still worth reading."""
        if plan.is_empty:
            lines = plan_lines(plan, self.studio.world)
            await self.app.push_screen_wait(TextDialog("Nothing to change", lambda _width: lines))
        else:
            await self.carry_out(lambda: plan, review)

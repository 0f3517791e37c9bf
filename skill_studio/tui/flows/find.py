"""Finding a skill that is not installed yet."""

from functools import partial

from skill_studio.changes.install.plan import install_plan
from skill_studio.diagnosis.search import fetch_sources
from skill_studio.sources.origins.candidates import Fetched
from skill_studio.sources.preferences import read_preferences
from skill_studio.tui.dialogs.finder import FindDialog
from skill_studio.tui.dialogs.form import Form, Question
from skill_studio.tui.dialogs.install_picker import InstallPicker
from skill_studio.tui.dialogs.menu import Choice, Menu
from skill_studio.tui.dialogs.progress import with_progress
from skill_studio.tui.flows.flow import Flows


class FindFlows(Flows):
    async def do_find_skills(self) -> None:
        """It opens on what is on this machine. A repository is fetched only on request."""
        sources: dict[object, Fetched] = {}
        words = ""
        while True:
            finder = FindDialog(self.catalog, list(sources.values()), words)
            wish = await self.app.push_screen_wait(finder)
            if wish is None:
                return
            words = wish.words
            if wish.item is None:
                sources |= {fetched.origin: fetched for fetched in await self._more_sources()}
            elif wish.item.fetched and await self._install(wish.item.fetched):
                return

    async def _more_sources(self) -> list[Fetched]:
        named = await self._ask_for_sources()
        if not named:
            return []
        work = partial(fetch_sources, self.catalog, named)
        sources, errors = await with_progress(self.app, "Reading the sources", work)
        for error in errors:
            self.app.notify(str(error), severity="error")
        return sources

    async def _ask_for_sources(self) -> tuple[str, ...]:
        if saved := read_preferences(self.state.world).sources:
            choices = [
                Choice(True, "Those in my settings", f"{len(saved)} under [find]"),
                Choice(False, "Another", "type where it is"),
            ]
            wants_saved = await self.app.push_screen_wait(Menu("Search repositories", choices))
            if wants_saved is None:
                return ()
            if wants_saved:
                return saved
        question = Question("Source", placeholder="a folder, a zip, a git URL or owner/repo")
        answers = await self.app.push_screen_wait(Form("Search a repository", [question]))
        return tuple(answers or ())

    async def _install(self, fetched: Fetched) -> bool:
        tier = await self.app.push_screen_wait(Menu("Install", self.tier_choices("Install")))
        if not tier:
            return False
        picked = await self.app.push_screen_wait(InstallPicker(self.catalog, fetched, tier))
        if not picked:
            return False
        plan = await self.carry_out(partial(install_plan, self.catalog, fetched, picked, tier))
        if plan:
            self.follow(tier, picked[0].name)
        return plan is not None

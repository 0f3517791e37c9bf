"""Finding a skill that is not installed yet."""

from functools import partial

from skill_studio.services.find import fetch_sources
from skill_studio.sources.origins.candidates import Fetched
from skill_studio.sources.preferences import read_preferences
from skill_studio.tui.dialogs.finder import FindDialog
from skill_studio.tui.dialogs.form import Form, Question
from skill_studio.tui.dialogs.menu import Choice, Menu
from skill_studio.tui.dialogs.progress import with_progress
from skill_studio.tui.flows.flow import Flows
from skill_studio.tui.flows.install import InstallFlows


class FindFlows(Flows):
    async def do_find_skills(self) -> None:
        """Search what is on this machine. A repository is fetched only on request."""
        sources: dict[object, Fetched] = {}
        words = ""
        while True:
            finder = FindDialog(self.catalog, list(sources.values()), words)
            request = await self.app.push_screen_wait(finder)
            if request is None:
                return
            words = request.words
            if request.item is None:
                sources |= {fetched.origin: fetched for fetched in await self._more_sources()}
            elif request.item.fetched and await self._install(request.item.fetched):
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
        return await InstallFlows(self.app, self.state).install_from(fetched, tier)

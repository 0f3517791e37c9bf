"""The tree and the views, between the status bar and the key bar."""

from asyncio import Lock
from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from glob import glob
from importlib import import_module
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from skill_studio.agents.registry import AGENTS, rule_set
from skill_studio.engine.survey import SurveyInputs
from skill_studio.sources.world import World
from skill_studio.tui import bars
from skill_studio.tui.action_screen import ActionScreen
from skill_studio.tui.actions import ACTIONS, VIEWS, bindings, shared_hints
from skill_studio.tui.skill_tree import SkillTree
from skill_studio.tui.state import AppState
from skill_studio.tui.views.view import View
from skill_studio.tui.widgets.canvas import Banner, LinkClicked
from skill_studio.tui.widgets.panel import Panel

OFFERED = [action for action in ACTIONS.values() if not action.scope or action.scope in VIEWS]


class MainScreen(ActionScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        *bindings(OFFERED),
        # The overview's action on this key would otherwise replace the inherited binding.
        Binding("tab", "app.focus_next", show=False),
    ]
    AUTO_FOCUS = "#tree"

    def __init__(
        self, world: World, agent: str, inputs: SurveyInputs, keymap: Mapping[str, str]
    ) -> None:
        super().__init__()
        self.state = AppState(self, world, agent, inputs, keymap)
        self.state.listeners.append(self.show)
        self.skills = SkillTree(self.state)
        self.status = Banner(id="status")
        self.tabs = Banner(id="tabs")
        self.keys = Banner(id="keys")
        self.pane = Panel(id="pane")
        self.views: dict[str, View] = {}
        self.view_name = next(iter(VIEWS))
        self._has_looked_for_drafts = False
        self._building = Lock()

    def compose(self) -> ComposeResult:
        yield self.status
        yield self.tabs
        yield Horizontal(self.skills, self.pane)
        yield self.keys

    async def on_mount(self) -> None:
        await self.state.open()
        await self.open_view(self.view_name)

    def on_unmount(self) -> None:
        self.state.close()

    def on_screen_resume(self) -> None:
        self.show()

    @property
    def view(self) -> View:
        return self.views[self.view_name]

    def show(self) -> None:
        if not self.views:
            return
        if self.state.is_loaded:
            self.skills.show()
        if self.state.wanted_id in self.state.catalog.by_id:
            self.skills.reveal(self.state.wanted_id)
            self.state.wanted_id = ""
        self.status.show(partial(bars.status_bar, self.state, self.state.catalog))
        self.view.show()
        if self.state.is_loaded and not self._has_looked_for_drafts:
            self._has_looked_for_drafts = True
            self.call_after_refresh(self._offer_drafts)
            if self.state.world.skills_dirs:
                self.call_after_refresh(self._greet)
            # The first arrow key opens it, and should not have to wait.
            self.call_after_refresh(self._build_view, "preview")

    def _greet(self) -> None:
        from skill_studio.tui.greeting import greet

        greet(self, self.state)
        self.show()

    def _offer_drafts(self) -> None:
        # Most starts find none, and then need not import the editor.
        if glob("drafts/*.json", root_dir=self.state.world.state_dir):
            from skill_studio.tui.flows.edit import EditFlows

            self.attempt(EditFlows(self.state).offer_drafts)

    async def open_view(self, name: str) -> None:
        """Show a view. It is imported and built when it is first opened."""
        had_focus = self.pane.has_focus_within
        await self._build_view(name)
        if name not in self.views:
            return
        self.view_name = name
        for each, view in self.views.items():
            view.display = each == name
        if had_focus and self.skills.display:
            self.skills.rows.focus()
        elif had_focus:
            self.call_after_refresh(self._enter_view)
        own = [action for action in OFFERED if action.scope == name]
        shared = shared_hints(is_authoring=bool(self.state.world.skills_dirs))
        self.keys.show(partial(bars.key_bar, [*own, *shared, ACTIONS["help"]], self.state.keymap))
        self.tabs.show(partial(bars.tabs, name))
        self.pane.caption(name.title())
        self.show()

    async def _build_view(self, name: str) -> None:
        async with self._building:
            # Nothing can be mounted once the user has quit.
            if name in self.views or not self.pane.is_attached:
                return
            module = import_module(f"skill_studio.tui.views.{name}")
            view: View = getattr(module, f"{name.title()}View")(self.state)
            view.display = False
            await self.pane.mount(view)
            self.views[name] = view

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action != "perform":
            return True
        scope = ACTIONS[str(parameters[0])].scope
        return scope in ("", self.view_name)

    async def action_perform(self, action_id: str) -> None:
        if action_id.startswith("view_"):
            await self.open_view(action_id.removeprefix("view_"))
            if self.view_name == "overview":
                self._enter_view()
            return
        if view_name := ACTIONS[action_id].scope:
            await self.open_view(view_name)
        await super().action_perform(action_id)

    def performers(self) -> Iterable[object]:
        yield from (self.view, self.skills, self, self.app)
        plugin = self.state.selected_plugin
        if plugin and not self.state.marked_ids:
            from skill_studio.tui.flows.skills import PluginFlows

            yield PluginFlows(self.state, plugin)
        yield from self._flows

    @cached_property
    def _flows(self) -> list[object]:
        # Imported on first use, to keep them off the start-up path.
        from skill_studio.tui.flows.edit import EditFlows
        from skill_studio.tui.flows.install import InstallFlows
        from skill_studio.tui.flows.publish import PublishFlows
        from skill_studio.tui.flows.session import SessionFlows
        from skill_studio.tui.flows.sets import SetFlows
        from skill_studio.tui.flows.skills import SkillFlows
        from skill_studio.tui.flows.undo import UndoFlows

        kinds = EditFlows, InstallFlows, PublishFlows, SessionFlows, SetFlows, SkillFlows, UndoFlows
        return [kind(self.state) for kind in kinds]

    @on(SkillTree.Selected)
    def _selected(self) -> None:
        self.view.show_selected()

    @on(SkillTree.Moved)
    async def _leave_overview(self) -> None:
        if self.view_name == "overview":
            await self.open_view("preview")

    @on(SkillTree.Opened)
    async def _opened(self) -> None:
        await self._leave_overview()
        self._enter_view()

    def _enter_view(self) -> None:
        if entry := self.view.entry_point:
            entry.focus()

    @on(LinkClicked)
    def _reveal(self, message: LinkClicked) -> None:
        if message.link.kind == "skill":
            self.skills.reveal(message.link.target)
        elif message.link.kind == "row":
            self.skills.reveal(message.link.target, quietly=True)

    def do_filter(self) -> None:
        self.skills.display = True
        self.skills.filter.input.focus()

    def do_back(self) -> None:
        if self.skills.has_focus_within:
            self.skills.filter.input.value = ""
            self.state.marked_ids.clear()
            self.show()
        self.skills.display = True
        self.skills.rows.focus()

    def do_zoom(self) -> None:
        self.skills.display = not self.skills.display
        if self.skills.display:
            self.skills.rows.focus()
        else:
            self._enter_view()

    async def do_next_view(self, by: int = 1) -> None:
        names = list(VIEWS)
        following = (names.index(self.view_name) + by) % len(names)
        await self.open_view(names[following])

    async def do_previous_view(self) -> None:
        await self.do_next_view(-1)

    def do_agent(self) -> None:
        following = (AGENTS.index(self.state.agent) + 1) % len(AGENTS)
        self.state.switch_agent(AGENTS[following])

    async def do_pick_agent(self) -> None:
        from skill_studio.tui.dialogs.menu import Choice, Menu

        choices = [
            Choice(name, name, f"{rule_set(name).title}, {rule_set(name).about.basis}")
            for name in AGENTS
        ]
        if agent := await Menu("Agent", choices, self.state.agent).ask():
            self.state.switch_agent(agent)

    def do_reload(self) -> None:
        self.state.reload()
        self.state.walk()
        if self.state.history:
            self.state.read_history(again=True)

    def do_help(self) -> None:
        from skill_studio.tui.dialogs.dialog import TextDialog
        from skill_studio.tui.dialogs.help import help_lines

        painter = partial(help_lines, self.view_name, self.state.keymap)
        self.app.push_screen(TextDialog("Help", painter))

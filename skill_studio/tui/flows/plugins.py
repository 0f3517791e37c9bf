"""Switching a plugin as a whole."""

from functools import partial

from textual.app import App

from skill_studio.changes.switches.plugins import plugin_plan
from skill_studio.core.skill import State, Tier
from skill_studio.engine.ruleset import OFF, ON
from skill_studio.sources.plugins import Plugin
from skill_studio.tui.dialogs.form import Form, Question
from skill_studio.tui.flows.flow import Flows
from skill_studio.tui.flows.skills import SCOPE_NOTES
from skill_studio.tui.state import AppState


class PluginFlows(Flows):
    def __init__(self, app: App[object], state: AppState, plugin: Plugin) -> None:
        super().__init__(app, state)
        self.plugin = plugin

    async def do_toggle(self) -> None:
        await self._switch(self.plugin.state is State.OFF, Tier.PROJECT)

    async def do_level(self) -> None:
        other_level = ON if self.plugin.state is State.OFF else OFF
        questions = [
            Question("Level", other_level, options=(ON, OFF)),
            Question("Scope", options=(Tier.USER, Tier.PROJECT), notes=SCOPE_NOTES),
        ]
        if answers := await self.app.push_screen_wait(Form(self.plugin.id, questions)):
            await self._switch(answers[0] == ON, Tier(answers[1]))

    async def _switch(self, is_on: bool, scope: Tier) -> None:
        await self.carry_out(partial(plugin_plan, self.catalog, [self.plugin], is_on, scope))

"""What all flows share."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from textual.app import App

from skill_studio.changes.plan import Plan
from skill_studio.core.skill import SKILL_FILE, Skill, Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.present.lines import Line
from skill_studio.services.transfer import TransferPlanner, copy_plan, tier_homes, transferred_id
from skill_studio.tui.dialogs.form import Question
from skill_studio.tui.dialogs.menu import Choice, Menu
from skill_studio.tui.flows.confirm import carry_out
from skill_studio.tui.state import AppState


class Flows:
    def __init__(self, app: App[Any], state: AppState) -> None:
        self.app = app
        self.state = state

    @property
    def catalog(self) -> Catalog:
        """The catalog as it is on disk: no plan starts from a what-if."""
        return self.state.on_disk

    def skills(self) -> list[Skill]:
        chosen = self.state.chosen or [self.state.needs_skill()]
        return [self.catalog.by_id.get(skill.id, skill) for skill in chosen]

    def one_skill(self) -> Skill:
        return self.catalog.by_id.get(self.state.selected_id, self.state.needs_skill())

    async def carry_out(
        self, make_plan: Callable[[], Plan], lead: Sequence[Line] = ()
    ) -> Plan | None:
        if plan := await carry_out(self.app, self.state, make_plan, lead=lead):
            self.state.marked_ids.clear()
        return plan

    @property
    def tiers(self) -> tuple[Tier, ...]:
        return tuple(tier_homes(self.catalog))

    @property
    def tier_question(self) -> Question:
        return Question("Tier", options=self.tiers)

    def tier_choices(self, verb: str) -> list[Choice[Tier]]:
        homes = tier_homes(self.catalog)
        pretty = self.state.world.pretty
        return [Choice(tier, f"{verb} to {tier}", pretty(home)) for tier, home in homes.items()]

    async def offer_copy(self, skill: Skill, reason: str) -> None:
        """Offer to copy a skill that is not the user's to change."""
        menu = Menu("Read-only", self.tier_choices("Copy"), about=[reason])
        if tier := await self.app.push_screen_wait(menu):
            await self.transfer(copy_plan, [skill], tier)

    async def transfer(self, make_plan: TransferPlanner, skills: list[Skill], tier: Tier) -> None:
        """Move, copy or link skills, and put the cursor on the first in its new place."""
        # Where it goes depends on what is on disk, which a move changes.
        new_id = transferred_id(self.catalog, skills[0], tier)
        if await self.carry_out(partial(make_plan, self.catalog, skills, tier)):
            self.state.wanted_id = new_id

    def follow(self, tier: Tier, name: str) -> None:
        """Move the cursor to a skill that a change has just put in a tier."""
        if home := self.catalog.rules.scanner.home_for(self.catalog.survey, tier):
            self.state.wanted_id = str(home / name / SKILL_FILE)

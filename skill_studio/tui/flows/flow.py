"""What all flows share."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from textual.app import App

from skill_studio.changes.plan import Plan
from skill_studio.changes.skills.move import copy_plan
from skill_studio.changes.targets import OWN_TIERS, home_of
from skill_studio.core.skill import SKILL_FILE, Skill, Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.present.lines import Line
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
        """Plans start from the disk, never from a what-if."""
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
        """In the home folder there is no project tier."""
        return tuple(
            tier
            for tier in OWN_TIERS
            if self.catalog.rules.scanner.home_for(self.catalog.survey, tier)
        )

    @property
    def tier_question(self) -> Question:
        return Question("Tier", options=self.tiers)

    def tier_choices(self, verb: str) -> list[Choice[Tier]]:
        places = {tier: self.state.world.pretty(home_of(self.catalog, tier)) for tier in self.tiers}
        return [Choice(tier, f"{verb} to {tier}", place) for tier, place in places.items()]

    async def offer_copy(self, skills: list[Skill], reason: str) -> None:
        """For a skill that is not the user's to change."""
        menu = Menu("Read-only", self.tier_choices("Copy"), about=[reason])
        tier = await self.app.push_screen_wait(menu)
        if not tier:
            return
        plan = await self.carry_out(partial(copy_plan, self.catalog, skills, tier))
        if plan and plan.operations:
            self.follow(tier, plan.operations[0].path.name)

    def follow(self, tier: Tier, name: str) -> None:
        """Move the cursor to a skill that a change has just put in a tier."""
        if home := self.catalog.rules.scanner.home_for(self.catalog.survey, tier):
            self.state.wanted_id = str(home / name / SKILL_FILE)

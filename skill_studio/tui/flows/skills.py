"""Switching, moving, renaming and removing skills."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal

from skill_studio.changes.plan import Plan
from skill_studio.changes.skills.move import copy_plan, link_plan, move_plan, remove_plan
from skill_studio.changes.skills.names import clashes, name_problem
from skill_studio.changes.skills.rename import rename_plan
from skill_studio.changes.switches.levels import (
    PluginSkillError,
    has_own_switch,
    level_of,
    switch_plan,
)
from skill_studio.changes.switches.plugins import plugin_plan, plugins_of
from skill_studio.changes.targets import immovable_reason, item_of
from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Skill, State, Tier
from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.ruleset import OFF, ON
from skill_studio.tui.dialogs.form import Form, Question
from skill_studio.tui.dialogs.menu import Choice, Menu
from skill_studio.tui.flows.flow import Flows

_Answer = Callable[[], Plan] | Literal[False]
SCOPE_NOTES: dict[str, str] = {Tier.USER: "In every project", Tier.PROJECT: "Only in this project"}
_LEVEL_NOTES = {
    ON: "Listed to the model with its description",
    "name-only": "Listed without its description, which saves room",
    "user-invocable-only": "Hidden from the model; you can type it",
    OFF: "Neither the model nor you can run it",
}


class SkillFlows(Flows):
    async def do_toggle(self) -> None:
        skills = self.skills()
        is_on = skills[0].state is not State.OFF and level_of(skills[0]) == ON
        await self._switch(skills, OFF if is_on else ON, Tier.PROJECT)

    async def do_level(self) -> None:
        skills = self.skills()
        levels = self.catalog.rules.levels or (ON, OFF)
        questions = [
            Question("Level", level_of(skills[0]), options=levels, notes=_LEVEL_NOTES),
            Question("Scope", options=(Tier.PROJECT, Tier.USER), notes=SCOPE_NOTES),
        ]
        form = Form(f"Set the level of {_named(skills)}", questions)
        if answers := await self.app.push_screen_wait(form):
            await self._switch(skills, answers[0], Tier(answers[1]))

    async def _switch(self, skills: list[Skill], level: str, scope: Tier) -> None:
        try:
            await self.carry_out(partial(switch_plan, self.catalog, skills, level, scope))
        except PluginSkillError as error:
            await self._offer_plugins(skills, level, scope, str(error))

    async def _offer_plugins(self, skills: list[Skill], level: str, scope: Tier, why: str) -> None:
        catalog = self.catalog
        choices: list[Choice[_Answer]] = []
        if free := [skill for skill in skills if has_own_switch(catalog, skill)]:
            label = f"Switch only the {plural(len(free), 'skill')} outside plugins"
            choices.append(Choice(partial(switch_plan, catalog, free, level, scope), label))
        plugins = plugins_of(catalog, skills)
        is_on = level == ON
        whole = "the whole plugin" if len(plugins) == 1 else "their plugins"
        whole_level = ON if is_on else OFF
        label = f"Switch {whole} {whole_level}"
        choices.append(Choice(partial(plugin_plan, catalog, plugins, is_on, scope), label))
        cancel = Choice[_Answer](False, "Cancel")
        menu = Menu("A plugin's skill", [*choices, cancel], about=[why])
        if make_plan := await self.app.push_screen_wait(menu):
            await self.carry_out(make_plan)

    async def do_move(self) -> None:
        if skills := await self._movable(self.skills()):
            await self._bring("Move", move_plan, skills)

    async def do_copy(self) -> None:
        await self._bring("Copy", copy_plan, self.skills())

    async def do_link(self) -> None:
        await self._bring("Link", link_plan, self.skills())

    async def _bring(
        self,
        verb: str,
        make_plan: Callable[[Catalog, Sequence[Skill], Tier], Plan],
        skills: list[Skill],
    ) -> None:
        other = Tier.USER if skills[0].tier is Tier.PROJECT else Tier.PROJECT
        menu = Menu(f"{verb} {_named(skills)}", self.tier_choices(verb), other)
        tier = await self.app.push_screen_wait(menu)
        if not tier:
            return
        plan = await self.carry_out(partial(make_plan, self.catalog, skills, tier))
        if plan and skills[0].path:
            self.follow(tier, item_of(skills[0]).name)

    async def do_rename(self) -> None:
        skill = self.one_skill()
        if not await self._movable([skill]):
            return
        item = item_of(skill)

        def check(answers: list[str]) -> str:
            if problem := name_problem(answers[0]):
                raise StudioError(problem)
            return " ".join(clashes(self.catalog, answers[0], skill.tier, skill))

        question = Question("New name", item.name if skill.folder else item.stem)
        answers = await self.app.push_screen_wait(Form(f"Rename {skill.name}", [question], check))
        if not answers:
            return
        name = answers[0]
        plan = await self.carry_out(partial(rename_plan, self.catalog, skill, name))
        if not plan or not skill.path:
            return
        if skill.folder:
            self.state.wanted_id = str(item.with_name(name) / skill.path.name)
        else:
            self.state.wanted_id = str(item.with_name(name + item.suffix))

    async def do_remove(self) -> None:
        if skills := await self._movable(self.skills()):
            await self.carry_out(partial(remove_plan, self.catalog, skills))

    async def _movable(self, skills: list[Skill]) -> list[Skill]:
        for skill in skills:
            if reason := immovable_reason(self.catalog, skill):
                await self.offer_copy([skill], reason)
                return []
        return skills


def _named(skills: Sequence[Skill]) -> str:
    return skills[0].name if len(skills) == 1 else plural(len(skills), "skill")

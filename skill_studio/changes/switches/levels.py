"""Switching skills and plugins through the agent's own settings."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from skill_studio.changes.edits.settings import catalog_after, settings_plan
from skill_studio.changes.plan import Plan
from skill_studio.changes.targets import OWN_TIERS, listed
from skill_studio.core.cause import Cause
from skill_studio.core.errors import StudioError, UsageError
from skill_studio.core.skill import Skill, State, Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.ruleset import OFF, ON, SettingEdit
from skill_studio.engine.survey import Survey
from skill_studio.sources.repository import project_folders

NAME_ONLY = "name-only"
LEVEL_STATES = {OFF: State.OFF, NAME_ONLY: State.NAME_ONLY, "user-invocable-only": State.USER_ONLY}
_OWN_SWITCHES = (Cause.OVERRIDDEN, Cause.DENIED)

Request = Callable[[Survey], list[SettingEdit]]


class PluginSkillError(StudioError):
    """Only the whole plugin has a switch. `plugin_plan` is what to offer instead."""


def switch_plan(
    catalog: Catalog, skills: Sequence[Skill], level: str, scope: Tier = Tier.PROJECT
) -> Plan:
    """`level` is one of `catalog.rules.levels`."""
    rules = catalog.rules
    _check_scope(scope)
    if rules.levels and level not in rules.levels:
        raise UsageError(
            f'{rules.title} has no level "{level}". Choose from {", ".join(rules.levels)}.'
        )
    for skill in skills:
        if skill.root.plugin_id:
            raise PluginSkillError(
                f"{skill.name} is part of the plugin {skill.root.plugin_id}. "
                "Overrides do nothing to a plugin's skills: only the whole plugin can be switched."
            )
        if skill.state is State.NOT_LOADED and skill.reason:
            raise StudioError(
                f"{skill.name} is not loaded, so no switch reaches it. {skill.reason.text}"
            )
    edits = rules.skill_edits(catalog.survey, skills, level, scope) if skills else []
    names = listed(skills)
    title = {ON: f"Enable {names}", OFF: f"Disable {names}"}.get(level, f"Set {names} to {level}")
    return _with_outcome(catalog, title, edits, skills, level)


def plugin_plan(
    catalog: Catalog, skills: Sequence[Skill], is_on: bool, scope: Tier = Tier.PROJECT
) -> Plan:
    """Switch the plugins that these skills are part of."""
    _check_scope(scope)
    by_plugin = {skill.root.plugin_id: skill for skill in skills}
    edits = [
        edit
        for skill in by_plugin.values()
        for edit in catalog.rules.plugin_edits(catalog.survey, skill, is_on, scope)
    ]
    title = f"{'Enable' if is_on else 'Disable'} the plugin{'s' * (len(by_plugin) > 1)} {', '.join(by_plugin)}"
    return _with_outcome(catalog, title, edits, skills, ON if is_on else OFF)


def level_of(skill: Skill) -> str:
    """The level that the settings hold it at."""
    is_switched = skill.reason and skill.reason.cause in (*_OWN_SWITCHES, Cause.PLUGIN_DISABLED)
    return next(
        (level for level, state in LEVEL_STATES.items() if is_switched and state is skill.state), ON
    )


def carried_switches(catalog: Catalog, pairs: Iterable[tuple[Skill, Skill]]) -> Plan:
    """Keep each skill at its level when it gets another name or path, and drop the entry that it leaves behind."""
    requests: list[Request] = []
    for old, new in pairs:
        file = next((each.path for each in old.reasons if each.cause in _OWN_SWITCHES), None)
        if file is None:
            continue
        scope = (
            Tier.PROJECT
            if any(map(file.is_relative_to, project_folders(catalog.world)))
            else Tier.USER
        )
        if (level := _level_set(catalog, old, scope)) == ON:
            continue
        carry = _switch(catalog, new, level, scope)
        requests.append(carry)
        namesakes = [
            each
            for each in catalog.by_name.get(old.name, ())
            if each.name == old.name and each.id != old.id
        ]
        if carry(catalog.survey) and not namesakes:
            requests.append(_clearing(_switch(catalog, old, ON, scope)))
    return settings_plan("", _in_turn(catalog, requests), settings=catalog.survey.settings)


def _level_set(catalog: Catalog, skill: Skill, scope: Tier) -> str:
    """A level can be set and not show, as on a skill on standby. It is the one that needs no edit."""
    for level in catalog.rules.levels if level_of(skill) == ON else ():
        with suppress(StudioError):
            if not catalog.rules.skill_edits(catalog.survey, [skill], level, scope):
                return level
    return level_of(skill)


def _clearing(request: Request) -> Request:
    """An old name needs no entry to say that it is on."""

    def edits(survey: Survey) -> list[SettingEdit]:
        try:
            return [edit for edit in request(survey) if edit.value != ON]
        except StudioError:
            return []

    return edits


def _in_turn(catalog: Catalog, requests: Iterable[Request]) -> list[SettingEdit]:
    """A request that sets a whole list or table is asked again, once it can see the edits before it."""
    edits, survey, seen = list[SettingEdit](), catalog.survey, 0
    for request in requests:
        more = request(survey)
        if any(_overlap(edit, earlier) for edit in more for earlier in edits[seen:]):
            survey, seen = (
                catalog_after(catalog, settings_plan("", edits, settings=survey.settings)).survey,
                len(edits),
            )
            more = request(survey)
        edits += more
    return edits


def _overlap(one: SettingEdit, other: SettingEdit) -> bool:
    return one.path == other.path and all(
        a == b for a, b in zip(one.keys, other.keys, strict=False)
    )


def _switch(catalog: Catalog, skill: Skill, level: str, scope: Tier) -> Request:
    return lambda survey: catalog.rules.skill_edits(survey, [skill], level, scope)


def _check_scope(scope: Tier) -> None:
    if scope not in OWN_TIERS:
        raise UsageError(f"Settings are at user or project scope, and not at {scope}.")


def _with_outcome(
    catalog: Catalog, title: str, edits: list[SettingEdit], skills: Sequence[Skill], level: str
) -> Plan:
    """The rule set is run on the new settings, so that what is said of the result is what will be."""
    plan = settings_plan(title, edits, settings=catalog.survey.settings)
    after, chosen = catalog_after(catalog, plan), {skill.id for skill in skills}
    notes, warnings = [], []
    for skill in (after.by_id.get(each.id, each) for each in skills):
        is_met = (
            skill.state is LEVEL_STATES[level] if level in LEVEL_STATES else level_of(skill) == ON
        )
        if is_met and (level != ON or skill.state.is_listed or skill.state.can_wake):
            notes.append(
                f"{skill.name} {'is already' if plan.is_empty else 'will be'} {skill.state}."
            )
            continue
        if (
            level != ON
            and skill.state.can_wake
            and any(each.cause in _OWN_SWITCHES for each in skill.notes)
        ):
            notes.append(f"{skill.name} stays {skill.state} until it wakes.")
            continue
        why = f" {skill.reason.text}" if skill.reason else " A stronger settings file keeps it on."
        where = (
            f" See {catalog.world.pretty(skill.reason.path)}."
            if skill.reason and skill.reason.path
            else ""
        )
        warnings.append(f"{skill.name} will be {skill.state} here all the same.{why}{where}")
    others = [
        skill
        for skill in after.skills
        if skill.id not in chosen
        and State.OFF in (skill.state, was := catalog.by_id.get(skill.id, skill).state)
        and skill.state is not was
    ]
    if others:
        notes.append(f"The same switch also reaches {listed(others)} ({others[0].tier}).")
    return Plan(title, plan.operations, tuple(notes), tuple(warnings))

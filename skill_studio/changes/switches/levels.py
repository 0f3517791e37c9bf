"""Switching skills through the agent's own settings."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

from skill_studio.changes.edits.settings import catalog_after, settings_plan
from skill_studio.changes.plan import Plan
from skill_studio.changes.targets import OWN_TIERS, listed
from skill_studio.core.cause import Cause
from skill_studio.core.errors import StudioError, UsageError
from skill_studio.core.fix import SettingEdit
from skill_studio.core.skill import Skill, State, Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.ruleset import OFF, ON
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
    check_scope(scope)
    if rules.levels and level not in rules.levels:
        raise UsageError(
            f'{rules.title} has no level "{level}". Choose from {", ".join(rules.levels)}.'
        )
    for skill in skills:
        if skill.root.plugin_id and skill.cause is Cause.PLUGIN_DISABLED and _reaches_in(catalog):
            raise PluginSkillError(
                f"{skill.name} is part of the plugin {skill.root.plugin_id}, which is off."
            )
        if skill.root.plugin_id and not _reaches_in(catalog):
            raise PluginSkillError(
                f"{skill.name} is part of the plugin {skill.root.plugin_id}. "
                "Overrides do nothing to a plugin's skills: only the whole plugin can be switched."
            )
        if skill.state is State.UNKNOWN and skill.reason:
            raise StudioError(f"No switch that we know reaches {skill.name}. {skill.reason.text}")
        if skill.state is State.NOT_LOADED and skill.reason:
            raise StudioError(
                f"{skill.name} is {skill.state}, so no switch reaches it. {skill.reason.text}"
            )
    edits = []
    if skills:
        edits = rules.skill_edits(catalog.survey, skills, level, scope)
    names = listed(skills)
    titles = {ON: f"Enable {names}", OFF: f"Disable {names}"}
    title = titles.get(level, f"Set {names} to {level}")
    return _with_outcome(catalog, title, edits, skills, level)


def has_own_switch(catalog: Catalog, skill: Skill) -> bool:
    if not skill.state.is_loaded or skill.tier is Tier.MCP:
        return False
    if skill.has_cause(Cause.UNPLACED):
        return False
    if not skill.root.plugin_id:
        return True
    return _reaches_in(catalog) and skill.cause is not Cause.PLUGIN_DISABLED


def _reaches_in(catalog: Catalog) -> bool:
    switches = catalog.rules.switches
    return switches is not None and switches.reaches_plugin_skills


def level_in_settings(catalog: Catalog, skill: Skill) -> str:
    """Also where a stricter state hides it."""
    if not any(reason.cause in _OWN_SWITCHES for reason in skill.reasons):
        return ON
    return _level_set(catalog, skill, Tier.PROJECT)


def level_of(skill: Skill) -> str:
    """The level that the settings hold it at."""
    if skill.cause in (*_OWN_SWITCHES, Cause.PLUGIN_DISABLED):
        for level, state in LEVEL_STATES.items():
            if state is skill.state:
                return level
    return ON


def carried_switches(catalog: Catalog, pairs: Iterable[tuple[Skill, Skill]]) -> Plan:
    """Keep each skill at its level under another name or path, and drop the entry left behind."""
    requests: list[Request] = []
    for old, new in pairs:
        file = next((each.path for each in old.reasons if each.cause in _OWN_SWITCHES), None)
        if file is None:
            continue
        is_in_project = any(map(file.is_relative_to, project_folders(catalog.world)))
        scope = Tier.PROJECT if is_in_project else Tier.USER
        level = _level_set(catalog, old, scope)
        if level == ON:
            continue
        carry = skills_request(catalog, [new], level, scope)
        requests.append(carry)
        others = [each for each in catalog.by_name.get(old.name, ()) if each.id != old.id]
        has_namesake = any(each.name == old.name for each in others)
        if carry(catalog.survey) and not has_namesake:
            requests.append(_clearing(skills_request(catalog, [old], ON, scope)))
    return settings_plan("", in_turn(catalog, requests), settings=catalog.survey.settings)


def _level_set(catalog: Catalog, skill: Skill, scope: Tier) -> str:
    """A level can be set and not show, as on standby. It is then the one that needs no edit."""
    shown = level_of(skill)
    if shown != ON:
        return shown
    for level in catalog.rules.levels:
        with suppress(StudioError):
            if not catalog.rules.skill_edits(catalog.survey, [skill], level, scope):
                return level
    return ON


def _clearing(request: Request) -> Request:
    """An old name needs no entry to say that it is on."""

    def edits(survey: Survey) -> list[SettingEdit]:
        try:
            return [edit for edit in request(survey) if edit.value != ON]
        except StudioError:
            return []

    return edits


def in_turn(catalog: Catalog, requests: Iterable[Request]) -> list[SettingEdit]:
    """A request that sets a whole list or table is asked again, with the edits before it made."""
    edits: list[SettingEdit] = []
    survey = catalog.survey
    seen = 0
    for request in requests:
        more = request(survey)
        if _overlap(more, edits[seen:]):
            so_far = settings_plan("", edits, settings=survey.settings)
            survey = catalog_after(catalog, so_far).survey
            seen = len(edits)
            more = request(survey)
        edits += more
    return edits


def _overlap(some: Sequence[SettingEdit], others: Sequence[SettingEdit]) -> bool:
    return _lies_within(some, others) or _lies_within(others, some)


def _lies_within(inner: Sequence[SettingEdit], outer: Sequence[SettingEdit]) -> bool:
    """One of `inner` sets what one of `outer` sets, or a part of it."""
    places = {(edit.path, edit.keys) for edit in outer}
    tables: set[tuple[object, tuple[str, ...]]] = set()
    for path, keys, _ in inner:
        tables.update((path, keys[:depth]) for depth in range(len(keys) + 1))
    return not places.isdisjoint(tables)


def skills_request(catalog: Catalog, skills: Sequence[Skill], level: str, scope: Tier) -> Request:
    return lambda survey: catalog.rules.skill_edits(survey, skills, level, scope)


def check_scope(scope: Tier) -> None:
    if scope not in OWN_TIERS:
        raise UsageError(f"Settings are at user or project scope, and not at {scope}.")


def _with_outcome(
    catalog: Catalog, title: str, edits: list[SettingEdit], skills: Sequence[Skill], level: str
) -> Plan:
    """The rule set is run on the new settings, so that what is said of the result is so."""
    plan = settings_plan(title, edits, settings=catalog.survey.settings)
    after = catalog_after(catalog, plan)
    tense = "is already" if plan.is_empty else "will be"
    notes = []
    warnings = []
    for before in skills:
        skill = after.by_id.get(before.id, before)
        has_switch = any(note.cause in _OWN_SWITCHES for note in skill.notes)
        if _shows_level(skill, level):
            notes.append(f"{skill.name} {tense} {skill.state}.")
        elif level != ON and skill.state.can_wake and has_switch:
            notes.append(f"{skill.name} stays {skill.state} until it wakes.")
        else:
            why = _why_unmoved(catalog, skill)
            warnings.append(f"{skill.name} will be {skill.state} here all the same. {why}")
    chosen = {skill.id for skill in skills}
    others = [skill for skill in _turned_on_or_off(catalog, after) if skill.id not in chosen]
    if others:
        notes.append(f"The same switch also reaches {listed(others)} ({others[0].tier}).")
    return Plan(title, plan.operations, tuple(notes), tuple(warnings))


def _shows_level(skill: Skill, level: str) -> bool:
    if level in LEVEL_STATES:
        return skill.state is LEVEL_STATES[level]
    return level_of(skill) == ON and (skill.state.is_listed or skill.state.can_wake)


def _why_unmoved(catalog: Catalog, skill: Skill) -> str:
    reason = skill.reason
    if reason is None:
        return "A stronger settings file keeps it on."
    if reason.path:
        return f"{reason.text} See {catalog.world.pretty(reason.path)}."
    return reason.text


def _turned_on_or_off(before: Catalog, after: Catalog) -> Iterator[Skill]:
    for skill in after.skills:
        was = before.by_id.get(skill.id, skill).state
        if skill.state is not was and State.OFF in (skill.state, was):
            yield skill

"""Saving, using and removing a set, each as one change."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import tomlkit

from skill_studio.changes.disk import current_bytes
from skill_studio.changes.edits.settings import catalog_after, settings_plan
from skill_studio.changes.edits.toml_text import saved_like
from skill_studio.changes.plan import Plan, Remove, Write
from skill_studio.changes.switches.levels import Request, check_scope, in_turn, skills_request
from skill_studio.changes.switches.plugins import dependency_warnings, plugin_request
from skill_studio.changes.switches.set_state import SetEntry, Switchboard, percentage
from skill_studio.core.cause import Cause
from skill_studio.core.errors import StudioError
from skill_studio.core.fix import SettingEdit
from skill_studio.core.phrases import short_name_list
from skill_studio.core.skill import Skill, Tier
from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.ruleset import ON
from skill_studio.sources.plugins import Plugin
from skill_studio.sources.sets import (
    BUDGET_KEY,
    BUDGET_VERSION,
    FIRST_VERSION,
    SUFFIX,
    SkillSet,
    is_path,
    read_set,
    set_files,
    set_home,
)
from skill_studio.sources.world import World

_NAME = re.compile(r"\w[\w .-]{0,63}(?<![ .])")
_OPENING = f"""\
# A set of skills and plugins. To bring it back: skill-studio set use NAME
# A skill is "on", "name-only", "user-invocable-only" or "off". What is left out stays as it is.
version = {FIRST_VERSION}
"""


def place_for(world: World, name: str, tier: Tier | None = None) -> Path:
    """With no tier, where a set of this name is already, or else among the user's."""
    if is_path(name):
        return world.path(name)
    if not _NAME.fullmatch(name):
        raise StudioError("A set's name has up to 64 letters, digits, spaces, dots or hyphens.")
    namesakes = [path for path in set_files(world) if path.stem == name]
    if tier is None and namesakes:
        return namesakes[0]
    return set_home(world, tier or Tier.USER) / (name + SUFFIX)


def save_plan(catalog: Catalog, path: Path) -> Plan:
    """A set that is there keeps its comments, and its lines for what is not installed here."""
    catalog.rules.required_switches()
    board = Switchboard(catalog)
    old = current_bytes(path)
    if old is not None:
        # This refuses a file that we would misread, or that is no set at all.
        read_set(path)
    document = tomlkit.parse(_OPENING if old is None else old.decode("utf-8-sig"))
    notes = [f"It is in {catalog.world.pretty(path)}."]
    if fraction := board.budget_fraction:
        # Also the default, so that going back to this set takes back a budget that was raised.
        _fill_budget(document, fraction)
        notes.append(f"It holds the budget too: {percentage(fraction)} of the context window.")
    _fill(document, "plugins", board.plugin_levels())
    _fill(document, "skills", board.skill_levels())
    new = saved_like(old or b"", document)
    title = f"Save the set {path.stem}"
    if new == old:
        return Plan(title, notes=(f"{path.stem} already holds this.",))
    return Plan(title, (Write(path, old, new),), tuple(notes))


def remove_plan(paths: list[Path]) -> Plan:
    names = short_name_list([path.stem for path in paths])
    return Plan(f"Remove the set {names}", tuple(map(Remove, paths)))


def use_plan(catalog: Catalog, saved: SkillSet, scope: Tier = Tier.PROJECT) -> Plan:
    """The rule set is run on the new settings, so that what is said of the result is so."""
    check_scope(scope)
    catalog.rules.required_switches()
    board = Switchboard(catalog)
    wishes = board.wishes(saved)
    # The user's settings also hold in projects where what is true here is not.
    due = [wish for wish in wishes if scope is Tier.USER or not wish.is_met]
    requests, refusals = _requests(catalog, due, scope)
    edits = in_turn(catalog, requests)
    try:
        edits += _budget_edits(board, saved, scope)
    except StudioError as error:
        refusals.append(str(error))
    plan = settings_plan(f"Use the set {saved.name}", edits, catalog.survey.settings)
    if refusals and plan.is_empty:
        raise StudioError(refusals[0])

    after = catalog_after(catalog, plan)
    board_after = Switchboard(after)
    reached = board_after.wishes(saved)
    warnings = [*dict.fromkeys(refusals), *dependency_warnings(catalog, after)]
    unmet = [wish.name for wish in reached if not wish.is_met]
    if _lacks_budget(board_after, saved):
        unmet.append("the budget")
    if unmet:
        warnings.append(
            f"Other settings keep these from what the set says: {short_name_list(unmet)}."
        )
    if missing := board.missing(saved):
        warnings.append(f"Not installed here, so passed over: {short_name_list(missing)}.")
    notes = [*_changes(wishes, reached), *_budget_notes(board, board_after, saved)]
    if plan.is_empty and board.is_in_use(saved):
        notes.append(f"The set {saved.name} is already in use.")
    if others := _left_out(board, wishes):
        notes.append(f"Not in the set, so left as they are: {short_name_list(others)}.")
    if not plan.is_empty and after.listing.budget:
        notes.append(_cost(after))
    if cut := sum(skill.cause is Cause.OVER_BUDGET for skill in after.skills):
        notes.append(f"The budget here cuts {plural(cut, 'description')}. See: skill-studio fit")
    return replace(plan, notes=tuple(notes), warnings=tuple(warnings))


def _fill(document: tomlkit.TOMLDocument, key: str, levels: Mapping[str, str]) -> None:
    if key not in document:
        document[key] = dict(levels)
        return
    table = document.setdefault(key, {})
    for name, level in levels.items():
        if table.get(name) != level:
            table[name] = level


def _fill_budget(document: tomlkit.TOMLDocument, fraction: float) -> None:
    for key, value in (("version", BUDGET_VERSION), (BUDGET_KEY, fraction)):
        if document.get(key) != value:
            document[key] = value


def _lacks_budget(board: Switchboard, saved: SkillSet) -> bool:
    fractions = {board.budget_fraction, saved.budget_fraction}
    return None not in fractions and len(fractions) > 1


def _budget_edits(board: Switchboard, saved: SkillSet, scope: Tier) -> list[SettingEdit]:
    setting = board.catalog.rules.required_switches().budget
    is_due = scope is Tier.USER or _lacks_budget(board, saved)
    if not (setting and saved.budget_fraction and is_due):
        return []
    return setting.for_fraction(board.catalog.survey, saved.budget_fraction, scope)


def _budget_notes(before: Switchboard, after: Switchboard, saved: SkillSet) -> Iterator[str]:
    listing = after.catalog.listing
    if before.budget_fraction is None or after.budget_fraction is None:
        if saved.budget_fraction and listing.budget:
            yield f"The set's budget is not for {after.catalog.rules.title}, and is passed over."
        return
    was = percentage(before.budget_fraction)
    if saved.budget_fraction is None:
        yield f"The set has no budget, so that stays at {was} of the context window."
    elif after.budget_fraction != before.budget_fraction:
        yield f"Budget: from {was} to {percentage(after.budget_fraction)} of the context window."
        if listing.budget == before.catalog.listing.budget:
            yield f"That has no effect while a variable or --budget holds it at {listing.budget:,}."


def _requests(
    catalog: Catalog, due: list[SetEntry], scope: Tier
) -> tuple[list[Request], list[str]]:
    """And why each of the others is refused: one of those does not hold back the rest."""
    requests = []
    refusals = []
    by_level: dict[str, list[Skill]] = defaultdict(list)
    for wish in due:
        try:
            request = _request(catalog, wish, scope)
            request(catalog.survey)
        except StudioError as error:
            refusals.append(str(error))
            continue
        if isinstance(wish.subject, Plugin):
            requests.append(request)
        else:
            by_level[wish.level].append(wish.subject)
    for level, skills in by_level.items():
        requests.append(skills_request(catalog, skills, level, scope))
    return requests, refusals


def _request(catalog: Catalog, wish: SetEntry, scope: Tier) -> Request:
    if isinstance(wish.subject, Plugin):
        return plugin_request(catalog, wish.subject, wish.level == ON, scope)
    if wish.level not in catalog.rules.levels:
        raise StudioError(f'{catalog.rules.title} has no level "{wish.level}".')
    return skills_request(catalog, [wish.subject], wish.level, scope)


def _changes(before: list[SetEntry], after: list[SetEntry]) -> Iterator[str]:
    was = {wish.subject.id: wish.level_now for wish in before}
    changed: dict[str, list[str]] = defaultdict(list)
    for wish in after:
        if was.get(wish.subject.id, wish.level_now) != wish.level_now:
            kind = "Plugins" if isinstance(wish.subject, Plugin) else "Skills"
            changed[f"{kind} {wish.level_now}"].append(wish.name)
    for heading, names in changed.items():
        yield f"{heading}: {short_name_list(names)}."


def _left_out(board: Switchboard, wishes: list[SetEntry]) -> list[str]:
    named = {wish.subject.id for wish in wishes}
    plugins = [key for key in board.plugins if key not in named]
    return plugins + [name for name, skill in board.skills.items() if skill.id not in named]


def _cost(catalog: Catalog) -> str:
    listing = catalog.listing
    return f"The listing will want {listing.wanted:,} of {listing.budget:,} {listing.unit_word}."

"""Listing sets, and saving, using or removing one as one change."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, MutableMapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import tomlkit

from skill_studio.changes.disk import current_bytes
from skill_studio.changes.edits.settings import catalog_after, settings_plan
from skill_studio.changes.edits.toml_text import saved_like
from skill_studio.changes.plan import Plan, Remove, Write
from skill_studio.changes.switches.requests import (
    Request,
    check_scope,
    dependency_warnings,
    in_turn,
    plugin_request,
    skills_request,
    without_start_flags,
)
from skill_studio.core.cause import Cause
from skill_studio.core.errors import StudioError
from skill_studio.core.fix import SettingEdit
from skill_studio.core.losses import losses_text
from skill_studio.core.phrases import short_name_list
from skill_studio.core.skill import Skill, State, Tier
from skill_studio.engine.catalog import Catalog, furthest_of
from skill_studio.engine.globs import is_glob, matcher
from skill_studio.engine.levels import has_own_switch, level_in_settings
from skill_studio.engine.ruleset import OFF, ON
from skill_studio.sources.plugins import Plugin
from skill_studio.sources.sets import (
    BUDGET_KEY,
    BUDGET_VERSION,
    FIRST_VERSION,
    SUFFIX,
    SkillSet,
    find_set,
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


class SetEntry(NamedTuple):
    """One line of a set, and what it is about here."""

    name: str
    subject: Skill | Plugin
    level: str
    level_now: str

    @property
    def is_met(self) -> bool:
        return self.level == self.level_now


class Switchboard:
    """All that can be switched here, each at the level that the settings hold it at."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.plugins = {
            plugin.id: plugin for plugin in catalog.survey.plugins if not plugin.needs_installing
        }
        switches = catalog.rules.switches
        self.budget_fraction: float | None = None
        """`None` for an agent that has no such setting."""
        if switches and switches.budget:
            self.budget_fraction = switches.budget.fraction(catalog.survey)
        switchable = [skill for skill in catalog.skills if has_own_switch(catalog, skill)]
        furthest = furthest_of((skill.name, skill) for skill in switchable)
        self.skills = {skill.name: furthest[skill.name] for skill in switchable}

    def entries(self, saved: SkillSet) -> list[SetEntry]:
        found = []
        for name, level in saved.plugins.items():
            if plugin := self._plugin(name):
                found.append(SetEntry(name, plugin, level, _plugin_level(plugin)))
        for name, level in saved.skills.items():
            if skill := self.skills.get(self.catalog.spelt(name)):
                found.append(SetEntry(name, skill, level, level_in_settings(self.catalog, skill)))
        return found

    def missing(self, saved: SkillSet) -> list[str]:
        plugins = [name for name in saved.plugins if not self._plugin(name)]
        return plugins + [name for name in saved.skills if not self.catalog.named(name)]

    def is_in_use(self, saved: SkillSet) -> bool:
        agreements = [entry.is_met for entry in self.entries(saved)]
        if saved.budget_fraction and self.budget_fraction:
            agreements.append(saved.budget_fraction == self.budget_fraction)
        return bool(agreements) and all(agreements)

    def _plugin(self, name: str) -> Plugin | None:
        namesakes = (each for each in self.plugins.values() if name in each.short_names)
        return self.plugins.get(name) or next(namesakes, None)


class SavedSet(NamedTuple):
    """A set's file, as a list shows it."""

    path: Path
    contents: SkillSet | None = None
    error: str = ""
    is_in_use: bool = False
    is_hidden: bool = False
    """A nearer set has its name."""


class SetUse(NamedTuple):
    """What using a set would do."""

    contents: SkillSet
    plan: Plan
    missing: list[str]
    """What the set names that is not installed here."""


def saved_sets(catalog: Catalog) -> list[SavedSet]:
    """Every saved set, the nearest first. A file that cannot be read costs only its own row."""
    board = Switchboard(catalog)
    rows = []
    names = set()
    for path in set_files(catalog.world):
        try:
            contents = read_set(path)
            row = SavedSet(path, contents, is_in_use=board.is_in_use(contents))
        except StudioError as error:
            row = SavedSet(path, error=str(error))
        rows.append(row._replace(is_hidden=path.stem in names))
        names.add(path.stem)
    return rows


def set_in_use(catalog: Catalog) -> str:
    """The name of the newest set that the settings agree with. Not stored, so never stale."""
    newest = (0.0, "")
    for row in saved_sets(catalog):
        if row.is_in_use and not row.is_hidden:
            with suppress(OSError):
                newest = max(newest, (row.path.stat().st_mtime, row.path.stem))
    return newest[1]


def files_named(world: World, name: str) -> list[Path]:
    """The files of the sets that a name, a glob or a path means."""
    files = set_files(world)
    if is_glob(name) and not is_path(name) and name not in [path.stem for path in files]:
        matches = matcher(name)
        if found := [path for path in files if matches(path.stem)]:
            return found
        raise StudioError(f'No set matches "{name}". See: skill-studio set list')
    path = find_set(world, name)
    if path not in files:
        # A path may lead to any file, and only a set is ours to remove.
        read_set(path)
    return [path]


def place_for(world: World, name: str, tier: Tier | None = None) -> Path:
    """The file for a set. With no tier, that of a set of this name, or else one of the user's."""
    if is_path(name):
        return world.path(name)
    if not _NAME.fullmatch(name):
        raise StudioError("A set's name has up to 64 letters, digits, spaces, dots or hyphens.")
    namesakes = [path for path in set_files(world) if path.stem == name]
    if tier is None and namesakes:
        return namesakes[0]
    return set_home(world, tier or Tier.USER) / (name + SUFFIX)


def save_set_plan(catalog: Catalog, path: Path) -> Plan:
    """The plan that saves what is on now.

    A set that is there keeps its comments, and its lines for what is not installed here.
    """
    catalog.rules.required_switches()
    board = Switchboard(without_start_flags(catalog))
    old = current_bytes(path)
    if old is not None:
        # This refuses a file that we would misread, or that is no set at all.
        read_set(path)
    document = tomlkit.parse(_OPENING if old is None else old.decode("utf-8-sig"))
    notes = [f"It is in {catalog.world.pretty(path)}."]
    if fraction := board.budget_fraction:
        # Also the default, so that going back to this set takes back a budget that was raised.
        _update(document, [("version", BUDGET_VERSION), (BUDGET_KEY, fraction)])
        notes.append(f"It holds the budget too: {percentage(fraction)} of the context window.")
    plugins = {key: _plugin_level(plugin) for key, plugin in board.plugins.items()}
    skills = {name: level_in_settings(board.catalog, each) for name, each in board.skills.items()}
    for key, levels in (("plugins", plugins), ("skills", skills)):
        if key in document:
            _update(document.setdefault(key, {}), sorted(levels.items()))
        else:
            document[key] = dict(sorted(levels.items()))
    new = saved_like(old or b"", document)
    title = f"Save the set {path.stem}"
    if new == old:
        return Plan(title, notes=(f"{path.stem} already holds this.",))
    return Plan(title, (Write(path, old, new),), tuple(notes))


def remove_sets_plan(paths: list[Path]) -> Plan:
    names = short_name_list([path.stem for path in paths])
    return Plan(f"Remove the set {names}", tuple(map(Remove, paths)))


def prepare_use(catalog: Catalog, path: Path, scope: Tier = Tier.PROJECT) -> SetUse:
    """The plan that switches all to what the set says.

    The rule set is run on the new settings, so that what is said of the result is so.
    """
    saved = read_set(path)
    check_scope(scope)
    catalog.rules.required_switches()
    board = Switchboard(catalog)
    entries = board.entries(saved)
    # The user's settings also hold in projects where what is true here is not.
    due = [entry for entry in entries if scope is Tier.USER or not entry.is_met]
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
    reached = board_after.entries(saved)
    warnings = [*dict.fromkeys(refusals), *dependency_warnings(catalog, after)]
    unmet = [entry.name for entry in reached if not entry.is_met]
    if _lacks_budget(board_after, saved):
        unmet.append("the budget")
    if unmet:
        warnings.append(
            f"Other settings keep these from what the set says: {short_name_list(unmet)}."
        )
    missing = board.missing(saved)
    if missing:
        warnings.append(f"Not installed here, so passed over: {short_name_list(missing)}.")
    notes = [*_changes(entries, reached), *_budget_notes(board, board_after, saved)]
    if plan.is_empty and board.is_in_use(saved):
        notes.append(f"The set {saved.name} is already in use.")
    if others := _left_out(board, entries):
        notes.append(f"Not in the set, so left as they are: {short_name_list(others)}.")
    listing = after.listing
    if not plan.is_empty and listing.budget:
        cost = f"{listing.used:,} of {listing.budget:,} {listing.unit_word}"
        notes.append(f"The listing will send {cost}.")
    if any(skill.cause is Cause.OVER_BUDGET for skill in after.skills):
        notes.append(f"The budget here leaves {losses_text(after.skills)}. See: skill-studio fit")
    return SetUse(saved, plan.with_remarks(notes, warnings), missing)


def percentage(fraction: float) -> str:
    return f"{fraction * 100:g}%"


def _update(table: MutableMapping[str, object], items: Iterable[tuple[str, object]]) -> None:
    """Set the values that differ, so that the others keep their spelling."""
    for key, value in items:
        if table.get(key) != value:
            table[key] = value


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
    """The requests that can be met, and why each other is refused, which holds back no other."""
    requests = []
    refusals = []
    by_level: dict[str, list[Skill]] = defaultdict(list)
    for entry in due:
        try:
            request = _request(catalog, entry, scope)
            request(catalog.survey)
        except StudioError as error:
            refusals.append(str(error))
            continue
        if isinstance(entry.subject, Plugin):
            requests.append(request)
        else:
            by_level[entry.level].append(entry.subject)
    for level, skills in by_level.items():
        requests.append(skills_request(catalog, skills, level, scope))
    return requests, refusals


def _request(catalog: Catalog, entry: SetEntry, scope: Tier) -> Request:
    if isinstance(entry.subject, Plugin):
        return plugin_request(catalog, entry.subject, entry.level == ON, scope)
    if entry.level not in catalog.rules.levels:
        raise StudioError(f'{catalog.rules.title} has no level "{entry.level}".')
    return skills_request(catalog, [entry.subject], entry.level, scope)


def _changes(before: list[SetEntry], after: list[SetEntry]) -> Iterator[str]:
    was = {entry.subject.id: entry.level_now for entry in before}
    changed: dict[str, list[str]] = defaultdict(list)
    for entry in after:
        if was.get(entry.subject.id, entry.level_now) != entry.level_now:
            kind = "Plugins" if isinstance(entry.subject, Plugin) else "Skills"
            changed[f"{kind} {entry.level_now}"].append(entry.name)
    for heading, names in changed.items():
        yield f"{heading}: {short_name_list(names)}."


def _left_out(board: Switchboard, entries: list[SetEntry]) -> list[str]:
    named = {entry.subject.id for entry in entries}
    plugins = [key for key in board.plugins if key not in named]
    return plugins + [name for name, skill in board.skills.items() if skill.id not in named]


def _plugin_level(plugin: Plugin) -> str:
    return OFF if plugin.state is State.OFF else ON

"""Where a logged listing differs from our prediction, and whether anything here explains it."""

import time
from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from functools import cached_property, partial
from os.path import commonprefix
from pathlib import Path
from typing import NamedTuple

from skill_studio.core.budget import ListingEntry
from skill_studio.core.cause import Cause
from skill_studio.core.skill import Skill, Tier
from skill_studio.core.text import cells, cut_to_cells, one_line
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.listing_diff import EntryChange, differing_pairs
from skill_studio.sources.logs.index import modified
from skill_studio.sources.logs.log import LoggedEntry, LoggedListing
from skill_studio.sources.world import SETTING_SOURCES

_UNEXPLAINED = (
    "No change here explains that, so that run had other flags or that release has other rules."
)
_QUOTED_CELLS = 100


class LogChange(StrEnum):
    """What became of an entry, from the logged listing to the one that we predict."""

    ADDED = "added"
    REMOVED = "removed"
    LOST_DESCRIPTION = "lost-description"
    GAINED_DESCRIPTION = "gained-description"
    REWORDED = "reworded"


_JSON_WORDS: dict[EntryChange | None, LogChange] = {
    EntryChange.ADDED: LogChange.ADDED,
    EntryChange.REMOVED: LogChange.REMOVED,
    EntryChange.LOST_DESCRIPTION: LogChange.LOST_DESCRIPTION,
    EntryChange.GAINED_DESCRIPTION: LogChange.GAINED_DESCRIPTION,
}
"""Any other difference between two lines counts as a rewording."""
_WHAT = {
    LogChange.ADDED: "it was not listed, and we predict that it is",
    LogChange.REMOVED: "it was listed, and we predict that it is not",
    LogChange.LOST_DESCRIPTION: "it was listed with its description, and we predict its name only",
    LogChange.GAINED_DESCRIPTION: "it was listed by name only, and we predict a description",
}


class LogDifference(NamedTuple):
    name: str
    change: LogChange
    what: str
    logged: str | None
    predicted: str | None
    explanation: str = ""
    """Empty when nothing that we can see explains it, which is the only case worth a warning."""

    @property
    def text(self) -> str:
        return f"{self.what}. {self.explanation or _UNEXPLAINED}"

    @property
    def sentence(self) -> str:
        return self.text[0].upper() + self.text[1:]


def day(when: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(when))


def differences(catalog: Catalog, listing: LoggedListing, model: str) -> list[LogDifference]:
    """Where the prediction departs from a logged listing, the unexplained first."""
    # A name that is listed twice is judged by its first entry.
    logged: dict[str, LoggedEntry] = {}
    predicted: dict[str, ListingEntry] = {}
    for each in listing.entries:
        logged.setdefault(each.name, each)
    for entry in catalog.listing.entries:
        predicted.setdefault(catalog.by_id[entry.skill_id].name, entry)
    places = {name: place for place, name in enumerate(predicted | logged)}
    since = Since(catalog, listing.when)
    copies = defaultdict(list)
    for skill in catalog.skills:
        copies[skill.name].append(skill)
    found = []
    for pair in differing_pairs(logged.items(), predicted.items(), partial(_is_same, catalog)):
        name, then, now = pair
        change = _JSON_WORDS.get(pair.change, LogChange.REWORDED)
        what = _WHAT.get(change, "")
        explanation = since.own_change(copies[name])
        if then and now:
            what = what or _how_it_read(then, now)
            is_budget = not then.text or now.is_cut or then.text.endswith("…")
            if is_budget and not explanation:
                explanation = since.budget(model, logged.keys() == predicted.keys())
        else:
            explanation = explanation or since.moved(copies[name])
        explanation = explanation or since.removal
        was = then.line if then else None
        will_be = now.line if now else None
        found.append(LogDifference(name, change, what, was, will_be, explanation))
    return sorted(found, key=lambda each: (bool(each.explanation), places[each.name]))


def _is_same(catalog: Catalog, then: LoggedEntry, now: ListingEntry) -> bool:
    """Whether an entry is as predicted. Our summary of a bundled skill matches any text."""
    if then.file:
        # The short path of a file depends on which other skills there are.
        is_built_in = catalog.by_id[now.skill_id].tier is Tier.BUNDLED
        return then.text == now.text.rstrip() or bool(then.text and now.text and is_built_in)
    is_our_stand_in = now.cost != cells(now.line)
    return then.line == now.line or bool(then.text and now.text and is_our_stand_in)


def _how_it_read(then: LoggedEntry, now: ListingEntry) -> str:
    """A quote of the logged line, from shortly before it parts from the predicted one."""
    parting = len(commonprefix([then.line, now.line]))  # noqa: RUF071 (text, not paths)
    start = max(parting - _QUOTED_CELLS // 2, 0)
    lead = "…" if start else ""
    quoted = cut_to_cells(one_line(then.line[start:]), _QUOTED_CELLS)
    return f'it was listed as "{lead}{quoted}"'


class Since:
    """What is different now from when a listing was logged. Each answer is a sentence, or empty."""

    def __init__(self, catalog: Catalog, when: float) -> None:
        self._catalog = catalog
        self._when = when

    def own_change(self, copies: list[Skill]) -> str:
        """What could have changed anything about a skill of this name."""
        catalog = self._catalog
        if not catalog.rules.about.is_current:
            return f"The {catalog.rules.name} rules are an older release's."
        if self._is_newer(skill.path for skill in copies):
            return "Its file has changed since."
        return self._settings or self._flags

    @cached_property
    def _settings(self) -> str:
        return self._first_changed(file.path for file in self._catalog.survey.settings.files)

    @cached_property
    def _flags(self) -> str:
        world = self._catalog.world
        given = (
            world.plugin_dirs,
            world.settings,
            world.sub_agent,
            world.disallowed_tools,
            world.skills_off_by,
            world.setting_sources != SETTING_SOURCES,
        )
        return "Our prediction uses the flags that you gave." if any(given) else ""

    @cached_property
    def removal(self) -> str:
        """A folder that has changed since, which is all that a deleted file or rival leaves."""
        folders = []
        for root in self._catalog.survey.roots:
            if root.path and root.tier in (Tier.MANAGED, Tier.USER, Tier.PROJECT):
                folders.append(root.path)
            # The user's own is left out, because the agent writes there all the time.
            if root.path and root.tier is Tier.PROJECT:
                folders.append(root.path.parent)
        return self._first_changed(folders)

    @cached_property
    def _any_edited(self) -> bool:
        return self._is_newer(skill.path for skill in self._catalog.skills)

    def moved(self, copies: list[Skill]) -> str:
        """What could have added a skill of this name to the listing, or taken it away."""
        if not copies:
            return (
                "No skill has that name now: it was removed or renamed, "
                "or came from an account or an added folder."
            )
        if any(skill.tier is Tier.BUNDLED for skill in copies):
            return "Bundled skills vary with the release and the account."
        if any(skill.has_cause(Cause.UNPLACED) for skill in copies):
            return "No file of ours decides whether the agent lists it."
        if self._catalog.world.added_dirs and any(skill.root.scope for skill in copies):
            return "That conversation may not have had this folder added."
        # Moving or unpacking a skill keeps its file's time, but not that of the folder around it.
        for skill in copies:
            if self._is_newer((skill.folder, skill.root.path, skill.root.plugin_dir)):
                return "Its folder has changed since."
        return ""

    def budget(self, logged_model: str, has_same_names: bool) -> str:
        """What could have changed how the budget is shared."""
        catalog = self._catalog
        model = catalog.rules.lister.model(catalog.survey)
        if catalog.world.budget:
            return "Our prediction uses the budget that you chose."
        if model and logged_model and model.name != logged_model:
            return (
                f"The model sets the budget: that was {logged_model}, "
                f"and our prediction is for {model.name}."
            )
        if self._any_edited or not has_same_names:
            return "Other skills have changed since, and all share one budget."
        if catalog.survey.usage:
            return "Recent use decides who keeps a description, and it has moved on."
        return ""

    def _first_changed(self, paths: Iterable[Path]) -> str:
        for path in paths:
            if modified(path) > self._when:
                return f"{self._catalog.world.pretty(path)} has changed since."
        return ""

    def _is_newer(self, paths: Iterable[Path | None]) -> bool:
        return any(path and modified(path) > self._when for path in paths)

"""Where a logged listing differs from our prediction, and whether anything here explains it."""

import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from skill_studio.core.budget import Entry
from skill_studio.core.skill import Skill, Tier
from skill_studio.core.text import cells, cut_to_cells, one_line
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.logs.index import modified
from skill_studio.sources.logs.log import LoggedEntry, LoggedListing

_UNEXPLAINED = (
    "No change here explains that, so that run had other flags or that release has other rules."
)
_QUOTED_CELLS = 100


class Difference(NamedTuple):
    name: str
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


def differences(catalog: Catalog, listing: LoggedListing, model: str) -> list[Difference]:
    logged: dict[str, LoggedEntry] = {}
    predicted: dict[str, Entry] = {}
    for each in listing.entries:
        logged.setdefault(each.name, each)
    for entry in catalog.listing.entries:
        predicted.setdefault(catalog.by_id[entry.skill_id].name, entry)
    since = _Since(catalog, listing.when, model, logged.keys() == predicted.keys())
    copies = defaultdict(list)
    for skill in catalog.skills:
        copies[skill.name].append(skill)
    found = []
    for name in predicted | logged:
        then = logged.get(name)
        now = predicted.get(name)
        if (
            then
            and now
            and (then.line == now.line or (then.text and now.text and now.cost != cells(now.line)))
        ):
            # The second case is our stand-in for a bundled skill's text.
            continue
        explanation = since.rules or since.edited(copies[name]) or since.settings
        if then and now:
            is_budget = not then.text or now.is_cut or then.text.endswith("…")
            what = _how_it_read(then, now)
            explanation = explanation or (since.budget() if is_budget else "")
        else:
            what = "it was not listed, and we predict that it is"
            if then:
                what = "it was listed, and we predict that it is not"
            explanation = explanation or since.moved(copies[name])
        found.append(Difference(name, what, then and then.line, now and now.line, explanation))
    return sorted(found, key=lambda each: bool(each.explanation))


def _how_it_read(then: LoggedEntry, now: Entry) -> str:
    if not then.text and now.text:
        return "it was listed by name only, and we predict a description"
    if then.text and not now.text:
        return "it was listed with its description, and we predict its name only"
    pairs = enumerate(zip(then.line, now.line, strict=False))
    parting = next(
        (at for at, (one, other) in pairs if one != other), min(len(then.line), len(now.line))
    )
    start = max(parting - _QUOTED_CELLS // 2, 0)
    lead = "…" if start else ""
    quoted = cut_to_cells(one_line(then.line[start:]), _QUOTED_CELLS)
    return f'it was listed as "{lead}{quoted}"'


class _Since:
    """What is different now from when the listing was logged."""

    def __init__(self, catalog: Catalog, when: float, model: str, has_same_names: bool) -> None:
        self._catalog = catalog
        self._when = when
        self._model = model
        self._has_same_names = has_same_names
        self._any_edited = self._is_newer(skill.path for skill in catalog.skills)
        self.settings = ""
        for file in catalog.survey.settings.files:
            if self._is_newer([file.path]):
                self.settings = f"{catalog.world.pretty(file.path)} has changed since."
                break
        self.rules = ""
        if not catalog.rules.about.is_current:
            self.rules = f"The {catalog.rules.name} rules are an older release's."

    def edited(self, copies: list[Skill]) -> str:
        if self._is_newer(skill.path for skill in copies):
            return "Its file has changed since."
        return ""

    def moved(self, copies: list[Skill]) -> str:
        if not copies:
            return (
                "No skill has that name now: it was removed or renamed, "
                "or came from an account or an added folder."
            )
        if any(skill.tier is Tier.BUNDLED for skill in copies):
            return "Bundled skills vary with the release and the account."
        if self._catalog.world.added_dirs and any(skill.root.scope for skill in copies):
            return "That conversation may not have had this folder added."
        # Moving or unpacking a skill keeps its file's time, but not that of the folder around it.
        around = (
            path
            for skill in copies
            for path in (skill.folder, skill.root.path, skill.root.plugin_dir)
        )
        return "Its folder has changed since." if self._is_newer(around) else ""

    def budget(self) -> str:
        catalog = self._catalog
        model = catalog.rules.lister.model(catalog.survey)
        if catalog.world.budget:
            return "Our prediction uses the budget that you chose."
        if model and self._model and model.name != self._model:
            return (
                f"The model sets the budget: that was {self._model}, "
                f"and our prediction is for {model.name}."
            )
        if self._any_edited or not self._has_same_names:
            return "Other skills have changed since, and all share one budget."
        if catalog.survey.usage:
            return "Recent use decides who keeps a description, and it has moved on."
        return ""

    def _is_newer(self, paths: Iterable[Path | None]) -> bool:
        return any(path and modified(path) > self._when for path in paths)

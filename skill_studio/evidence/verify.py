"""Asking the user's own client what it offers, and holding our prediction against that."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from skill_studio.core.cause import Cause
from skill_studio.core.phrases import short_name_list
from skill_studio.core.progress import ProgressTracker
from skill_studio.core.skill import Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.driver import Answer, Driver, ListedSkill, Omission, driver_of
from skill_studio.engine.listing_diff import EntryChange, EntryPair, differing_pairs, entry_change
from skill_studio.engine.unplaced import without_unplaced
from skill_studio.engine.workspace import load
from skill_studio.evidence.client import find_client, isolated_environment
from skill_studio.evidence.observation import ClientDifference, Mismatch, Observation, fingerprint

_LENGTHS = {
    EntryChange.LOST_DESCRIPTION: "The client lists its name only.",
    EntryChange.GAINED_DESCRIPTION: (
        "The client lists its description, and we expected its name only."
    ),
    EntryChange.SHORTENED: "The client cuts its description shorter.",
    EntryChange.LENGTHENED: "The client keeps more of its description.",
}
_WHAT = {
    Mismatch.MISSING: "The client does not list it.",
    Mismatch.UNEXPECTED: "The client lists it, and we did not expect that.",
    Mismatch.SWITCH: "The client and we disagree on whether it is switched on.",
    Mismatch.FILE: "The client loads another copy of this name.",
    Mismatch.ALIAS: "The client gives it another alias.",
    Mismatch.TEXT: "The client reads its description differently.",
    Mismatch.ORDER: "The client lists it earlier; the order decides ties in the budget.",
}


class Verifier:
    """An installed client that can be asked about any catalog. Only `observe` starts it."""

    def __init__(self, catalog: Catalog, given_client: str | None = None) -> None:
        self.program: Path = find_client(catalog.rules, catalog.world, given_client)
        assert catalog.rules.client
        self.driver: Driver = driver_of(catalog.rules.client)

    def observe(self, catalog: Catalog, tracker: ProgressTracker) -> Observation:
        # What only a log or an account supplies is beyond a client with no account.
        shown = without_unplaced(catalog)
        catalog = _as_installed(shown)
        with isolated_environment(self.program, catalog.world, tracker) as environment:
            answer = self.driver.ask(catalog, environment)
        has_opened = catalog is not shown
        omissions = (*answer.omissions, *_beyond_any_client(catalog, has_opened))
        # A plugin that the client was not given whole says nothing of our rules.
        left_out = tuple(f"{each.plugin}:" for each in omissions if each.plugin)
        found = _differences(catalog, self.driver, answer)
        found = [each for each in found if not each.name.startswith(left_out)]
        return Observation(
            client=self.driver.title,
            version=answer.version,
            model=answer.model,
            when=time.time(),
            entries=answer.entries,
            differences=tuple(found),
            is_what_is_sent=self.driver.is_what_is_sent,
            limits=self.driver.limits,
            omissions=omissions,
            fingerprint=fingerprint(shown, {difference.name for difference in found}),
        )


def _beyond_any_client(catalog: Catalog, has_opened: bool) -> Iterator[Omission]:
    synced = [skill.name for skill in catalog.skills if skill.cause is Cause.ACCOUNT_SYNCED]
    if synced:
        yield Omission(f"what needs your account ({short_name_list(synced)})", is_gap=False)
    if has_opened:
        yield Omission(
            "the skills that you opened by path, as they are not installed", is_gap=False
        )


def _as_installed(catalog: Catalog) -> Catalog:
    """The catalog without the skills that were opened by path, which no client sees."""
    if not catalog.world.skills_dirs:
        return catalog
    world = replace(catalog.world, skills_dirs=())
    return without_unplaced(load(world, catalog.rules, catalog.survey.inputs, catalog))


def _differences(catalog: Catalog, driver: Driver, answer: Answer) -> list[ClientDifference]:
    """Where the client's answer departs from what the driver expects, each with a reason."""
    expected = driver.expected(catalog)
    pairs = differing_pairs(_named(expected), _named(answer.entries), _is_same)
    found = [(_mismatch(pair.before, pair.after), pair) for pair in pairs]
    if driver.is_what_is_sent and (moved := _first_out_of_order(expected, answer.entries)):
        found.append((Mismatch.ORDER, moved))
    budget = _budget_reason(catalog, answer) if driver.is_what_is_sent else ""
    release = _release_reason(catalog, driver, answer)
    explained = []
    for kind, (name, predicted, observed) in found:
        if kind is None:
            continue
        change = entry_change(predicted, observed)
        what = _LENGTHS[change] if change and kind is Mismatch.LENGTH else _WHAT[kind]
        cause = _likely_cause(catalog, name, kind, budget)
        ours = predicted.line if predicted else None
        theirs = observed.line if observed else None
        reason = " ".join(filter(None, (what, cause, release)))
        explained.append(ClientDifference(name, kind, ours, theirs, reason))
    return explained


def _named(entries: Iterable[ListedSkill]) -> list[tuple[str, ListedSkill]]:
    return [(entry.name, entry) for entry in entries]


def _first_by_name(entries: Iterable[ListedSkill]) -> dict[str, ListedSkill]:
    first: dict[str, ListedSkill] = {}
    for entry in entries:
        first.setdefault(entry.name, entry)
    return first


def _is_same(predicted: ListedSkill, observed: ListedSkill) -> bool:
    return _mismatch(predicted, observed) is None


def _mismatch(predicted: ListedSkill | None, observed: ListedSkill | None) -> Mismatch | None:
    if observed is None:
        return Mismatch.MISSING
    if predicted is None:
        return Mismatch.UNEXPECTED
    if predicted.is_on != observed.is_on:
        return Mismatch.SWITCH
    if predicted.file and observed.file and predicted.file != observed.file:
        return Mismatch.FILE
    change = entry_change(predicted, observed)
    if change in (EntryChange.LOST_DESCRIPTION, EntryChange.GAINED_DESCRIPTION):
        return Mismatch.LENGTH
    if not predicted.has_known_text:
        return None
    if change:
        return Mismatch.TEXT if change is EntryChange.REWORDED else Mismatch.LENGTH
    return Mismatch.ALIAS if predicted.alias != observed.alias else None


def _first_out_of_order(
    expected: Sequence[ListedSkill], observed: Sequence[ListedSkill]
) -> EntryPair[ListedSkill, ListedSkill] | None:
    """The first entry that is out of order. One move shifts all that follows it."""
    ours = _first_by_name(expected)
    theirs = _first_by_name(observed)
    our_order = [name for name in ours if name in theirs]
    their_order = [name for name in theirs if name in ours]
    for our_name, name in zip(our_order, their_order, strict=True):
        if our_name != name:
            return EntryPair(name, ours[name], theirs[name])
    return None


def _likely_cause(catalog: Catalog, name: str, kind: Mismatch, budget: str) -> str:
    skill = catalog.furthest(name)
    if skill is None:
        return "No file that we read has this name: it may be built into the client."
    if kind is Mismatch.LENGTH and budget:
        return budget
    if skill.tier is Tier.BUNDLED:
        return "Bundled skills vary with the release."
    if skill.tier is Tier.MANAGED:
        return "The client reads only the system's managed folder, not one that you name."
    if kind in (Mismatch.UNEXPECTED, Mismatch.SWITCH) and skill.reason:
        return f"We predict {skill.state}: {skill.reason.text}"
    if kind is Mismatch.MISSING and skill.tier is Tier.PLUGIN:
        return f"It may refuse the plugin {skill.root.group}, or not have installed it yet."
    if kind in (Mismatch.MISSING, Mismatch.TEXT, Mismatch.LENGTH) and skill.path:
        return f"It may parse {catalog.world.pretty(skill.path)} by other rules."
    return ""


def _budget_reason(catalog: Catalog, answer: Answer) -> str:
    listing = catalog.listing
    if listing.budget is None:
        return ""
    assumed = catalog.rules.lister.model(catalog.survey)
    used = answer.model
    if assumed and used and _family(assumed.name) != _family(used):
        return f"The model sets the budget: it used {used}, and we assumed {assumed.name}."
    size = f"{listing.budget:,} {listing.unit_word}"
    return f"Its budget may not be {size}, or other entries take more or less of it."


def _release_reason(catalog: Catalog, driver: Driver, answer: Answer) -> str:
    about = catalog.rules.about
    version = answer.version
    if not about.is_current:
        return f"The {about.name} rules describe no one release exactly."
    if version and version != driver.release:
        return f"Our rules were recorded on {driver.release}, and this is {version}."
    return ""


def _family(model: str) -> str:
    """A model's name without a suffix such as `[1m]`, which a client may leave out."""
    return model.partition("[")[0]

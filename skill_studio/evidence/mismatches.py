"""Where a client's answer departs from our prediction, and the likely reason."""

from collections.abc import Iterable, Sequence

from skill_studio.core.skill import Skill, Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.driver import Answer, Driver, ListedSkill
from skill_studio.engine.listing_diff import EntryChange, differing_pairs, entry_change
from skill_studio.evidence.observation import ClientDifference, Mismatch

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


def differences(catalog: Catalog, driver: Driver, answer: Answer) -> list[ClientDifference]:
    """Where the client's answer departs from what the driver expects, each with a reason."""
    expected = driver.expected(catalog)
    reasons = _Reasons(catalog, driver, answer)
    found = []
    pairs = differing_pairs(_named(expected), _named(answer.entries), _is_same)
    for _, predicted, observed in pairs:
        if kind := _mismatch(predicted, observed):
            found.append(reasons.difference(kind, predicted, observed))
    if driver.is_what_is_sent and (moved := _first_out_of_order(expected, answer.entries)):
        found.append(reasons.difference(Mismatch.ORDER, *moved))
    return found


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
) -> tuple[ListedSkill, ListedSkill] | None:
    """The first entry that is out of order. One move shifts all that follows it."""
    ours = _first_by_name(expected)
    theirs = _first_by_name(observed)
    our_order = [name for name in ours if name in theirs]
    their_order = [name for name in theirs if name in ours]
    for our_name, name in zip(our_order, their_order, strict=True):
        if our_name != name:
            return ours[name], theirs[name]
    return None


class _Reasons:
    def __init__(self, catalog: Catalog, driver: Driver, answer: Answer) -> None:
        self._catalog = catalog
        self._driver = driver
        self._answer = answer

    def difference(
        self, kind: Mismatch, predicted: ListedSkill | None, observed: ListedSkill | None
    ) -> ClientDifference:
        entry = predicted or observed
        assert entry
        skill = self._catalog.furthest(entry.name)
        sentences = (_what(kind, predicted, observed), self._cause(kind, skill), self._release())
        return ClientDifference(
            entry.name,
            kind,
            predicted.line if predicted else None,
            observed.line if observed else None,
            " ".join(filter(None, sentences)),
        )

    def _cause(self, kind: Mismatch, skill: Skill | None) -> str:
        if skill is None:
            return "No file that we read has this name: it may be built into the client."
        if kind is Mismatch.LENGTH and (budget := self._budget()):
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
            return f"It may parse {self._catalog.world.pretty(skill.path)} by other rules."
        return ""

    def _budget(self) -> str:
        catalog = self._catalog
        listing = catalog.listing
        if not self._driver.is_what_is_sent or listing.budget is None:
            return ""
        assumed = catalog.rules.lister.model(catalog.survey)
        used = self._answer.model
        if assumed and used and _family(assumed.name) != _family(used):
            return f"The model sets the budget: it used {used}, and we assumed {assumed.name}."
        size = f"{listing.budget:,} {listing.unit_word}"
        return f"Its budget may not be {size}, or other entries take more or less of it."

    def _release(self) -> str:
        about = self._catalog.rules.about
        version = self._answer.version
        if not about.is_current:
            return f"The {about.name} rules describe no one release exactly."
        if version and version != self._driver.release:
            return f"Our rules were recorded on {self._driver.release}, and this is {version}."
        return ""


def _what(kind: Mismatch, predicted: ListedSkill | None, observed: ListedSkill | None) -> str:
    change = entry_change(predicted, observed)
    if change and kind is Mismatch.LENGTH:
        return _LENGTHS[change]
    return _WHAT[kind]


def _family(model: str) -> str:
    """A model's name without a suffix such as `[1m]`, which a client may leave out."""
    return model.partition("[")[0]

"""Where a client's answer departs from our prediction, and the likely reason."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from skill_studio.core.skill import Skill, Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.driver import Answer, Driver, ListedSkill
from skill_studio.evidence.observation import ClientDifference, Mismatch

_CUT_MARKS = "…. "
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
    expected = driver.expected(catalog)
    reasons = _Reasons(catalog, driver, answer)
    found = []
    for predicted, observed in _pairs(expected, answer.entries):
        if kind := _mismatch(predicted, observed):
            found.append(reasons.difference(kind, predicted, observed))
    if driver.is_what_is_sent and (moved := _first_out_of_order(expected, answer.entries)):
        found.append(reasons.difference(Mismatch.ORDER, *moved))
    return found


def _by_name(entries: Iterable[ListedSkill]) -> dict[str, list[ListedSkill]]:
    grouped = defaultdict(list)
    for entry in entries:
        grouped[entry.name].append(entry)
    return grouped


def _pairs(
    expected: Sequence[ListedSkill], observed: Sequence[ListedSkill]
) -> Iterator[tuple[ListedSkill | None, ListedSkill | None]]:
    """Some agents list a name twice, so the copies that match are set aside first."""
    ours = _by_name(expected)
    theirs = _by_name(observed)
    for name in ours | theirs:
        unmatched = []
        for predicted in ours[name]:
            twin = next((each for each in theirs[name] if not _mismatch(predicted, each)), None)
            if twin:
                theirs[name].remove(twin)
            else:
                unmatched.append(predicted)
        yield from zip_longest(unmatched, theirs[name])


def _mismatch(predicted: ListedSkill | None, observed: ListedSkill | None) -> Mismatch | None:
    if observed is None:
        return Mismatch.MISSING
    if predicted is None:
        return Mismatch.UNEXPECTED
    if predicted.is_on != observed.is_on:
        return Mismatch.SWITCH
    if predicted.file and observed.file and predicted.file != observed.file:
        return Mismatch.FILE
    if bool(predicted.text) != bool(observed.text):
        return Mismatch.LENGTH
    if not predicted.has_known_text:
        return None
    if predicted.text != observed.text:
        shorter, longer = sorted((predicted.text, observed.text), key=len)
        is_cut = longer.startswith(shorter.rstrip(_CUT_MARKS))
        return Mismatch.LENGTH if is_cut else Mismatch.TEXT
    return Mismatch.ALIAS if predicted.alias != observed.alias else None


def _first_out_of_order(
    expected: Sequence[ListedSkill], observed: Sequence[ListedSkill]
) -> tuple[ListedSkill, ListedSkill] | None:
    """One move shifts all that follows it, so only the first is a difference."""
    ours = _by_name(expected)
    theirs = _by_name(observed)
    our_order = [name for name in ours if name in theirs]
    their_order = [name for name in theirs if name in ours]
    for our_name, name in zip(our_order, their_order, strict=True):
        if our_name != name:
            return ours[name][0], theirs[name][0]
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
        copies = self._catalog.named(entry.name)
        skill = copies[0] if copies else None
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
    if kind is not Mismatch.LENGTH:
        return _WHAT[kind]
    assert predicted
    assert observed
    if not observed.text:
        return "The client lists its name only."
    if not predicted.text:
        return "The client lists its description, and we expected its name only."
    if len(observed.text) < len(predicted.text):
        return "The client cuts its description shorter."
    return "The client keeps more of its description."


def _family(model: str) -> str:
    """A client leaves out a suffix such as `[1m]` where it changes nothing."""
    return model.partition("[")[0]

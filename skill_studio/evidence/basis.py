"""How we know what we say of a skill. The stronger evidence wins while the files are unchanged."""

from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from skill_studio.core.cause import Cause
from skill_studio.core.skill import Skill, State, Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.survey import ActivationState
from skill_studio.engine.unplaced import Unplaced, with_unplaced
from skill_studio.evidence.history import History
from skill_studio.evidence.log_differences import LogChange, LogDifference, Since
from skill_studio.evidence.past_conversation import PastConversation, Story, runnable_by_name

if TYPE_CHECKING:
    from skill_studio.evidence.observation import Observation

_DOES = {
    State.ACTIVE: "lists it with its description",
    State.NAME_ONLY: "lists it by name only",
    State.NOT_LOADED: "does not list it",
}


class Evidence(StrEnum):
    """The kinds of evidence, the weakest first."""

    PREDICTED = "predicted"
    LOGGED = "logged"
    OBSERVED = "observed"


class Basis(NamedTuple):
    evidence: Evidence = Evidence.PREDICTED
    how: str = "Predicted from the files."
    """The evidence, in plain words."""
    lead: str = ""
    """What was seen, where that differs from the prediction. A verdict opens with it."""
    state: State | None = None
    """What was seen, where that outranks the prediction."""
    is_outdated: bool = False
    """A change on disk since then accounts for what was seen."""


def basis_of(
    catalog: Catalog,
    name: str,
    skill: Skill | None,
    history: History | None,
    observation: "Observation | None",
) -> Basis:
    """The strongest evidence on a name. `skill` is `None` when no skill has it.

    `observation` must still hold for the files.
    """
    if catalog.progress != ActivationState():
        return Basis(how="Predicted from the files, for the steps that you tried.")
    if skill and not owns_its_name(catalog, skill):
        return Basis()
    logged = _from_log(catalog, name, skill, history) if history else Basis()
    observed = _from_observation(observation, name, skill) if observation else None
    if observed is None:
        return logged
    return observed._replace(lead=observed.lead or logged.lead)


def with_observed(catalog: Catalog, observation: "Observation") -> Catalog:
    """The catalog with the skills that the client lists, and no file accounts for."""
    origin = f"{observation.source} lists it, so it may be built into that release."
    known = {skill.name for skill in catalog.skills}
    entries = [
        Unplaced(seen.name, seen.text, Tier.BUNDLED, origin)
        for seen in observation.entries
        if seen.is_on and seen.name not in known
    ]
    if not entries:
        return catalog
    return Catalog.of(catalog.rules, with_unplaced(catalog.survey, entries), catalog.reader)


def state_shown(is_listed: bool, is_described: bool) -> State:
    if not is_listed:
        return State.NOT_LOADED
    return State.ACTIVE if is_described else State.NAME_ONLY


def owns_its_name(catalog: Catalog, skill: Skill) -> bool:
    """Whether its name means this copy. Listings hold only names, so they tell of no other."""
    holder = runnable_by_name(catalog).get(skill.name)
    return holder is None or holder.id == skill.id


def _from_observation(observation: "Observation", name: str, skill: Skill | None) -> Basis | None:
    # The client is asked with no account and no server.
    if skill and (skill.tier is Tier.MCP or skill.cause is Cause.ACCOUNT_SYNCED):
        return None
    source = observation.source
    seen = observation.entry(name)
    is_listed = seen is not None and seen.is_on
    if not (is_listed or observation.is_complete):
        return None
    predicted = skill.state if skill else State.NOT_LOADED
    if not observation.is_what_is_sent and is_listed:
        how = f"Observed: {source} loads it. What the model is sent is predicted."
        return Basis(Evidence.OBSERVED, how)
    state = state_shown(is_listed, bool(seen and seen.text))
    does = _DOES[state]
    how = f"Observed: {source} was asked, and {does}."
    if state is predicted or not (is_listed or predicted.is_listed):
        return Basis(Evidence.OBSERVED, how)
    if all(difference.name != name for difference in observation.differences):
        # It agreed with the files alone, and an account's skills have changed the outcome.
        return None
    return Basis(Evidence.OBSERVED, how, f"{source} {does}, against our prediction.", state)


def _from_log(catalog: Catalog, name: str, skill: Skill | None, history: History) -> Basis:
    past = history.compared
    if past is None or past.opening is None:
        return Basis()
    story = past.story_of(name)
    difference = next((each for each in history.differences if each.name == name), None)
    if difference:
        return _against(past, story, difference)
    since = Since(catalog, past.opening.when)
    copies = [skill] if skill else []
    change = since.own_change(copies)
    if skill and not skill.state.is_listed:
        change = change or since.moved(copies)
    then = f"your last conversation ({past.title}) {story.clause}."
    lead = f"In {then}" if story.is_late or story.was_refused else ""
    if change:
        return Basis(how=f"Predicted from the files, not from the last log. {change}", lead=lead)
    if skill is None or skill.cause is Cause.ACCOUNT_SYNCED:
        return Basis(lead=lead)
    if lead:
        return Basis(Evidence.LOGGED, "Logged: that conversation began as we predict.", lead)
    return Basis(Evidence.LOGGED, f"Logged: in {then}")


def _against(past: PastConversation, story: Story, difference: LogDifference) -> Basis:
    clause = story.clause
    if difference.change is LogChange.REWORDED:
        clause = f"it was described in other words, and {story.ran}"
    lead = f"In your last conversation ({past.title}) {clause}."
    if difference.explanation:
        how = "Predicted from the files, which no longer match that conversation's log."
        return Basis(how=how, lead=f"{lead} {difference.explanation}", is_outdated=True)
    how = "Logged: we see no change since that conversation, so its log overrides our prediction."
    is_listed = difference.logged is not None
    return Basis(Evidence.LOGGED, how, lead, state_shown(is_listed, story.is_described))

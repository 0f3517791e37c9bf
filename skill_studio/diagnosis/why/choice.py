"""Whether the model would choose a skill for a request: by the estimate, or by asking one."""

from typing import TYPE_CHECKING, NamedTuple

from skill_studio.core.skill import Skill, State
from skill_studio.diagnosis.causes import Stage
from skill_studio.diagnosis.why.chain import ChainLink, StageStatus
from skill_studio.engine.catalog import Catalog
from skill_studio.triggers.lexical.ranking import Index, Rank, Ranking, cannot_judge

if TYPE_CHECKING:
    from skill_studio.triggers.live.outcomes import Verdict


class RequestOutcome(NamedTuple):
    """What became of a request, or would."""

    status: StageStatus
    note: str
    """A few words for the chain, which say how it was judged."""
    sentence: str
    is_close_call: bool = False
    rival: str = ""
    """The skill that the request goes to in its place."""

    @property
    def is_against(self) -> bool:
        return self.status is StageStatus.BLOCKED or self.is_close_call

    @property
    def link(self) -> ChainLink:
        return ChainLink(Stage.CHOSEN.value, self.status, self.note, warns=self.is_against)


NO_REQUEST = RequestOutcome(StageStatus.NOT_CHECKED, "No request was given to judge it by", "")
PASSED_OVER = RequestOutcome(StageStatus.BLOCKED, "By the log: passed over", "")


class PromptAnswer(NamedTuple):
    place: int | None
    """From 1; `None` when nothing that the model sees of the skill matches."""
    ranking: Ranking
    choice: RequestOutcome

    @property
    def text(self) -> str:
        return self.choice.sentence


def try_prompt(catalog: Catalog, skill: Skill, prompt: str, index: Index | None) -> PromptAnswer:
    """Where the skill ranks for a request. `index` is used if it is of this very catalog."""
    if index is None or index.catalog is not catalog:
        index = Index(catalog)
    ranking = index.match(prompt, 5)
    if skill.state.is_listed:
        rank = index.rank(prompt, skill)
        choice = _estimated(skill, rank) if index.can_judge(prompt, skill) else _unjudged(skill)
        return PromptAnswer(rank.place, ranking, choice)
    fits = any(each.skill.id == skill.id for each in ranking.blocked)
    if skill.state is State.UNKNOWN:
        text = f"The files cannot tell whether the model is told of {skill.name}."
        if fits:
            text += " It fits this request."
    elif fits:
        text = f"{skill.name} fits this request, but the model is not told of it."
    else:
        text = f"{skill.name} is not listed, so no request reaches it."
    return PromptAnswer(None, ranking, RequestOutcome(StageStatus.NOT_REACHED, "", text))


def beside_a_fault(answer: PromptAnswer) -> PromptAnswer:
    """The estimate, in words that do not take back a verdict on a fault."""
    if answer.choice.status is not StageStatus.PASSED or answer.choice.is_against:
        return answer
    text = "It comes first by the words that it shares with the request, but that fault remains."
    return answer._replace(choice=answer.choice._replace(sentence=text))


def _unjudged(skill: Skill) -> RequestOutcome:
    text = cannot_judge(skill.name)
    return RequestOutcome(StageStatus.NOT_CHECKED, "Different languages, so no estimate", text)


def _estimated(skill: Skill, rank: Rank) -> RequestOutcome:
    name = skill.name
    rival = rank.rival.skill.name if rank.rival else ""
    seen = "description"
    if skill.state is State.NAME_ONLY:
        seen = "name"
    status = StageStatus.PASSED if rank.fires else StageStatus.BLOCKED
    note = f"By the estimate: place {rank.place}" if rank.place else "By the estimate: no match"
    words = ", ".join(rank.own.words) if rank.own else ""
    if rank.own is None:
        text = f"The request shares no word with the {seen} of {name}."
        if rank.rival and not rank.rival.is_weak:
            text += f" {rival} fits it best."
    elif rank.place != 1 and rival:
        text = f"{rival} fits the request better than {name}, which comes in place {rank.place}."
    elif rank.own.is_weak:
        text = f"The request shares little with the {seen} of {name}: {words}."
    elif rank.is_close_call:
        text = f"{name} fits the request only a little better than {rival}."
    else:
        text = f"{name} fits the request best, by these words: {words}."
    winner = rival if rank.rival and not rank.rival.is_weak else ""
    if skill.state is State.NAME_ONLY:
        text += " It competes by its name alone."
    return RequestOutcome(status, note, text, rank.fires and rank.is_close_call, winner)


def asked(verdict: "Verdict") -> RequestOutcome:
    """The choice that a real model made."""
    name = verdict.skill.name
    if verdict.tally.errors:
        text = f"The model did not answer, so we cannot tell whether it would choose {name}."
        return RequestOutcome(
            StageStatus.NOT_CHECKED, "A model was asked, and did not answer", text
        )
    note = f"By a real model: {verdict.fired:,} of {verdict.tally.runs:,}"
    if verdict.passes(should_trigger=True):
        return RequestOutcome(
            StageStatus.PASSED, note, f"The model called {name} for this request."
        )
    instead = f", and called {verdict.rival}" if verdict.rival else ""
    often = " too often" if verdict.fired else ""
    text = f"The model was told of {name}, but passed it over{often} for this request{instead}."
    return RequestOutcome(StageStatus.BLOCKED, note, text, rival=verdict.rival)

"""Listing the skills that a `FolderScanner` found. Each agent states where it differs."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence

from skill_studio.core.budget import Entry, Listing
from skill_studio.core.cause import Cause, Reason, Rival
from skill_studio.core.skill import Skill, State
from skill_studio.core.text import utf16_length
from skill_studio.engine.ruleset import Lister
from skill_studio.engine.survey import Progress, Survey
from skill_studio.sources.world import World

Verdict = tuple[State, Reason]


class FolderLister(Lister):
    @abstractmethod
    def entry(self, survey: Survey, skill: Skill) -> str:
        """A skill's whole text in the listing."""

    def switched(self, survey: Survey, skills: list[Skill]) -> Iterable[Verdict | None]:
        """For each loaded skill, the field or setting that holds it back."""
        return [None] * len(skills)

    def ordered(self, survey: Survey, skills: list[Skill]) -> list[Skill]:
        """From load order to listing order."""
        return skills

    def settle(self, survey: Survey, progress: Progress) -> list[Skill]:
        skills = list(self._contested(survey))
        loaded = self.ordered(survey, [skill for skill in skills if skill.state is State.ACTIVE])
        settled = [
            _under(verdict, skill)._replace(handles=(skill.name,))
            for skill, verdict in zip(loaded, self.switched(survey, loaded), strict=True)
        ]
        return [
            *self.fitted(survey, settled),
            *(skill for skill in skills if skill.state is not State.ACTIVE),
        ]

    def _contested(self, survey: Survey) -> Iterator[Skill]:
        files: dict[tuple[str, str], Skill] = {}
        rivals: dict[str, list[Skill]] = {}
        for skill in survey.skills:
            if (
                skill.state is State.ACTIVE
                and files.setdefault((skill.real_path or skill.id, skill.name), skill) is skill
            ):
                rivals.setdefault(skill.name, []).append(skill)
        for skill in survey.skills:
            if skill.state is not State.ACTIVE:
                yield skill
            elif (first := files[skill.real_path or skill.id, skill.name]) is not skill:
                text = f"It is the same file as {survey.world.pretty(first.path or '')}, which loads already."
                yield skill.because(
                    State.DUPLICATE, Reason(Cause.SAME_FILE, text, facts=Rival(first.id))
                )
            else:
                yield (
                    self.among(rivals[skill.name], skill, survey.world)
                    if len(rivals[skill.name]) > 1
                    else skill
                )

    def among(self, rivals: list[Skill], skill: Skill, world: World) -> Skill:
        """What becomes of one of the skills that share a name. They are in load order."""
        if (winner := rivals[0]) is skill:
            return skill
        rule = "the first to load keeps it"
        if winner.tier is not skill.tier:
            rule = f"{winner.tier} comes before {skill.tier}"
        elif winner.root.path != skill.root.path:
            rule = f"{self.about.title} ranks {world.pretty(winner.root.path or '')} above {world.pretty(skill.root.path or '')}"
        text = f"The {winner.tier} {winner.kind} at {world.pretty(winner.path or '')} has the name {skill.name}: {rule}."
        return skill.because(State.SHADOWED, Reason(Cause.SHADOWED, text, facts=Rival(winner.id)))

    def fitted(self, survey: Survey, skills: list[Skill]) -> list[Skill]:
        """Mark the skills for which the listing has no room at all."""
        return skills

    def crowded_out(self, skill: Skill) -> Skill:
        text = f"{self.about.title}'s listing is so full that not even its name fits, and the model never hears of it."
        return skill.because(State.USER_ONLY, Reason(Cause.OVER_BUDGET, text))

    def allocate(self, survey: Survey, skills: Sequence[Skill]) -> Listing:
        lines = ((skill, self.entry(survey, skill)) for skill in skills)
        entries = (
            Entry(skill.id, line, utf16_length(line), utf16_length(line), skill.description)
            for skill, line in lines
        )
        return Listing(tuple(entries), unit="characters")


def _under(verdict: Verdict | None, skill: Skill) -> Skill:
    """A note that has become the reason is not repeated."""
    if verdict is None:
        return skill
    state, reason = verdict
    return skill._replace(
        state=state, reason=reason, notes=tuple(note for note in skill.notes if note is not reason)
    )

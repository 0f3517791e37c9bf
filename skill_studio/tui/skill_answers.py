"""Asking why for the Skill view, off the screen's thread."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from textual.dom import DOMNode

from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Skill
from skill_studio.evidence.history import History
from skill_studio.evidence.past_conversation import PastConversation
from skill_studio.services.standby import StandbyPage, standby_page
from skill_studio.services.triggers import Matcher
from skill_studio.services.why import WhyAnswer, WhyQuestion, ask_why
from skill_studio.triggers.lexical.ranking import Ranking
from skill_studio.triggers.live.outcomes import Verdict
from skill_studio.tui.jobs import Job
from skill_studio.tui.state import AppState

# The text is painted first, and a held key skips the skills that it passes.
_PATIENCE_SECONDS = 0.03
_NO_LOGS = History()


class Answered(NamedTuple):
    subject: str
    """The skill's id, or the name that the filter could not find."""
    answer: WhyAnswer | Ranking | str | None
    """A ranking for a request with no skill, and a sentence for a question that has no answer."""
    standby: StandbyPage | None = None


class SkillAnswers:
    def __init__(self, owner: DOMNode, state: AppState, on_answer: Callable[[], None]) -> None:
        self._state = state
        self._on_answer = on_answer
        self._latest = Answered("", None)
        self._put_to_model: WhyQuestion | None = None
        """The last question that a real model answered, with that answer."""
        self._matcher = Matcher()
        self._asking: Job[Answered] = Job(owner, self._answered, _PATIENCE_SECONDS)
        self.question: WhyQuestion | None = None

    @property
    def current(self) -> Answered:
        """The latest answer, unless it is about something else than is selected."""
        subject = _key_of(self._state.selected or self._state.unmatched_name)
        return self._latest if self._latest.subject == subject else Answered(subject, None)

    @property
    def why(self) -> WhyAnswer | None:
        answer = self.current.answer
        return answer if isinstance(answer, WhyAnswer) else None

    @property
    def past(self) -> PastConversation | None:
        """The past conversation that is being explained."""
        history = self._state.history
        wanted = self._state.asked_conversation
        conversations = history.conversations if history and wanted else ()
        return next((each for each in conversations if each.id == wanted), None)

    def ask(self, request: str, file: str) -> None:
        state = self._state
        past = self.past
        history = state.history
        if history is None or (state.tried_levels and not past):
            # The logs are still being read, or tell nothing of what is only being tried.
            history = _NO_LOGS
        question = WhyQuestion(
            state.catalog,
            state.selected or state.unmatched_name,
            file.strip(),
            request.strip(),
            past.id if past else None,
            history,
            None if state.is_trying else state.observation,
            misses=state.problems.misses if state.problems else (),
        )
        # The answer holds for the same catalog, skill, file and request.
        if self._put_to_model and self._put_to_model[:4] == question[:4]:
            question = question._replace(live=self._put_to_model.live)
        if question != self.question:
            self.question = question
            self._asking.run(partial(self._answer, question))

    def model_answered(self, question: WhyQuestion, verdict: Verdict) -> None:
        self._put_to_model = question._replace(live=verdict)

    def _answer(self, question: WhyQuestion) -> Answered:
        catalog, subject = question.catalog, question.subject
        key = _key_of(subject)
        if not subject:
            ranking = self._matcher.ranking(catalog, question.prompt) if question.prompt else None
            return Answered(key, ranking)
        standby = standby_page(catalog, subject) if isinstance(subject, Skill) else None
        try:
            return Answered(key, ask_why(question, self._matcher), standby)
        except StudioError as error:
            return Answered(key, str(error), standby)

    def _answered(self, answered: Answered) -> None:
        self._latest = answered
        self._on_answer()
        # Logs can be huge, so they are read only once the files have had their say.
        self._state.read_history()


def _key_of(subject: Skill | str) -> str:
    return subject if isinstance(subject, str) else subject.id

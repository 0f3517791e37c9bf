"""The other skills that a body tells the model to call."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from skill_studio.core.cause import Cause
from skill_studio.core.skill import Skill, State
from skill_studio.diagnosis.causes import Stage
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.diagnosis.rules.rule import Example, FilePart, LintRule, check, lazy_pattern
from skill_studio.diagnosis.rules.subject import MOST_EXAMINED, MOST_OF_A_KIND, Deferred, Subject
from skill_studio.engine.catalog import Catalog

_HIDDEN_SKILL = {"../ship/SKILL.md": "---\ndisable-model-invocation: true\n---\nShip it.\n"}
CALLS_HIDDEN = LintRule(
    Cause.CALLS_HIDDEN,
    Severity.WARNING,
    Stage.CALLABLE,
    when="The body tells the model to call another skill, which is hidden from the model or "
    "switched off.",
    effect="The call is refused, so that step is not done.",
    advice="Let the model call that skill, or have it read that skill's file instead.",
    fires=[Example("Invoke the ship skill.", beside=_HIDDEN_SKILL)],
    passes=[Example("Do not invoke the ship skill.", beside=_HIDDEN_SKILL)],
)

_NAME = r"[`\"'*]{0,3}/?([\w:-]{1,100})[`\"'*]{0,3}"
# A pattern that opens with fixed letters is found many times faster than one with alternatives.
_WORD_TAIL = lazy_pattern(r"kill\b(?<=[sS]kill)")
_CHINESE_WORD = lazy_pattern("技能")
_NAME_AFTER = lazy_pattern(rf"Skill(?:\((?:skill[:=] ?)?| tool (?:with|to (?:invoke|run)) ){_NAME}")
_NAME_BEFORE = lazy_pattern(
    rf"(?:\b(?:[Ii]nvoke|[Cc]all|[Ll]oad|[Rr]un) (?:the )?|(?:调用|調用|加载) ?){_NAME} ?\Z"
)
_NOT_AN_ORDER = lazy_pattern(
    r"(?:\b(?:not|never|users?|them|suggest|recommend)\b|n['’]t|[不勿别]|用[户戶]|建议)[^.;。；]*\Z",
    re.IGNORECASE,
)
_LONGEST_ORDER = 130
_OUT_OF_REACH = (State.USER_ONLY, State.OFF)


class _SkillCall(NamedTuple):
    name: str
    finding: Finding
    """Where the body asks for it."""

    def resolve(self, catalog: Catalog, skill: Skill) -> Iterator[Finding]:
        # A name that no skill has may be a plain word, so only a known skill counts.
        copies = catalog.by_name.get(self.name, ())
        if not copies or any(each.state.is_listed or each.state.can_wake for each in copies):
            return
        for copy in copies:
            reason = copy.reason
            if copy.id == skill.id or reason is None or copy.state not in _OUT_OF_REACH:
                continue
            # What also holds the caller back is the caller's own cause already.
            if reason.cause is Cause.USER_ONLY or reason.cause is not skill.cause:
                yield self.finding._replace(message=f"{self.finding.message} {reason.text}")
                return


@check(FilePart.TEXT, order=190)
def calls(subject: Subject) -> Iterable[Deferred]:
    """Each name that the body orders a call of, once."""
    text = subject.text
    first: dict[str, _SkillCall] = {}
    for at in sorted(_word_starts(text, subject.body_start))[:MOST_EXAMINED]:
        call = _NAME_AFTER.match(text, at)
        call = call or _NAME_BEFORE.search(text, max(at - _LONGEST_ORDER, subject.body_start), at)
        if call is None or call[1] in first:
            continue
        if _NOT_AN_ORDER.search(subject.markdown.before(call.start())):
            continue
        message = f"It tells the model to call {call[1]}, which the model cannot."
        first[call[1]] = _SkillCall(call[1], subject.finding(CALLS_HIDDEN, message, call.span(1)))
        if len(first) == MOST_OF_A_KIND:
            break
    return first.values()


def _word_starts(text: str, start: int) -> Iterator[int]:
    """Where the text says "skill"."""
    for tail in islice(_WORD_TAIL.finditer(text, start + 1), MOST_EXAMINED):
        yield tail.start() - 1
    for word in islice(_CHINESE_WORD.finditer(text, start), MOST_EXAMINED):
        yield word.start()

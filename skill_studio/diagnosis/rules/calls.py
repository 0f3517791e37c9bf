"""The other skills that a body tells the model to call."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from skill_studio.core.cause import Cause
from skill_studio.core.skill import Skill, State
from skill_studio.diagnosis.finding import Finding
from skill_studio.diagnosis.rules.subject import MOST_EXAMINED, MOST_OF_A_KIND, Subject
from skill_studio.engine.catalog import Catalog

_NAME = r"[`\"'*]{0,3}/?([\w:-]{1,100})[`\"'*]{0,3}"
# A pattern that opens with fixed letters is found many times faster than one with alternatives.
_WORD_TAIL = re.compile(r"kill\b(?<=[sS]kill)")
_CHINESE_WORD = re.compile("技能")
_NAME_AFTER = re.compile(rf"Skill(?:\((?:skill[:=] ?)?| tool (?:with|to (?:invoke|run)) ){_NAME}")
_NAME_BEFORE = re.compile(
    rf"(?:\b(?:[Ii]nvoke|[Cc]all|[Ll]oad|[Rr]un) (?:the )?|(?:调用|調用|加载) ?){_NAME} ?\Z"
)
_NOT_AN_ORDER = re.compile(
    r"(?:\b(?:not|never|users?|them|suggest|recommend)\b|n['’]t|[不勿别]|用[户戶]|建议)[^.;。；]*\Z",
    re.IGNORECASE,
)
_LONGEST_ORDER = 130
_OUT_OF_REACH = (State.USER_ONLY, State.OFF)


class SkillCall(NamedTuple):
    name: str
    finding: Finding
    """Where the body asks for it."""

    def refused(self, catalog: Catalog, caller: Skill) -> Finding | None:
        """A name that no skill has may be a plain word, so only a known skill counts."""
        copies = catalog.by_name.get(self.name, ())
        if not copies or any(each.state.is_listed or each.state.can_wake for each in copies):
            return None
        for copy in copies:
            reason = copy.reason
            if copy.id == caller.id or reason is None or copy.state not in _OUT_OF_REACH:
                continue
            # What also holds the caller back is the caller's own cause already.
            if reason.cause is Cause.USER_ONLY or reason.cause is not caller.cause:
                return self.finding._replace(message=f"{self.finding.message} {reason.text}")
        return None


def calls(subject: Subject) -> tuple[SkillCall, ...]:
    """Each name once. The state of its skill is asked later, since that changes by itself."""
    text = subject.text
    first: dict[str, SkillCall] = {}
    for at in sorted(_word_starts(text, subject.body_start))[:MOST_EXAMINED]:
        call = _NAME_AFTER.match(text, at)
        call = call or _NAME_BEFORE.search(text, max(at - _LONGEST_ORDER, subject.body_start), at)
        if call is None or call[1] in first:
            continue
        if _NOT_AN_ORDER.search(subject.markdown.before(call.start())):
            continue
        message = f"It tells the model to call {call[1]}, which the model cannot."
        first[call[1]] = SkillCall(
            call[1], subject.finding(Cause.CALLS_HIDDEN, message, call.span(1))
        )
        if len(first) == MOST_OF_A_KIND:
            break
    return tuple(first.values())


def _word_starts(text: str, start: int) -> Iterator[int]:
    """Where the text says "skill"."""
    for tail in islice(_WORD_TAIL.finditer(text, start + 1), MOST_EXAMINED):
        yield tail.start() - 1
    for word in islice(_CHINESE_WORD.finditer(text, start), MOST_EXAMINED):
        yield word.start()

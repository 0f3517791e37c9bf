"""A forked skill that counts on the user, or on the conversation so far."""

import re
from collections.abc import Iterator

from skill_studio.core.cause import Cause
from skill_studio.core.phrases import brief
from skill_studio.diagnosis.finding import Finding
from skill_studio.diagnosis.rules.subject import Subject

_RELIES = re.compile(
    r"\bAskUserQuestion\b|\b(?:ask|prompt|confirm with|check with) (?:the )?user\b(?!['’-])"
    r"|\bwait for (?:the )?user\b"
    r"|\b(?:conversation so far|(?:conversation|discussion) above|we (?:just )?discussed)\b"
    r"|\b(?:summari[sz]e|review|from|based on) (?:this|our|the current) conversation\b"
    r"|\bearlier in (?:this|the) conversation\b"
    r"|(?:询问|詢問|问|請問)用[户戶]|[向与和请]用户(?:确认|提问|询问)|等待?用户(?:确认|回复|回答)"
    r"|(?:之前|以上|上面|刚才|前面)的(?:对话|讨论)",
    re.IGNORECASE,
)
_NEGATED = re.compile(
    r"(?:\b(?:not|never|no|without|cannot|instead of|rather than|avoid)\b|n['’]t|[不无勿别禁])"
    r"[^.;。；]*\Z",
    re.IGNORECASE,
)


def fork_cannot_ask(subject: Subject) -> Iterator[Finding]:
    """Only the first such place, because one change mends them all."""
    if not subject.header.forks or not subject.rules.runner.forks(subject.skill):
        return
    markdown = subject.markdown
    for phrase in _RELIES.finditer(subject.text, subject.body_start):
        at = phrase.start()
        if not markdown.block_at(at) and not _NEGATED.search(markdown.before(at)):
            message = f'It runs in a fork, and relies on "{brief(phrase[0])}".'
            yield subject.finding(Cause.FORK_CANNOT_ASK, message, phrase.span())
            return

"""A body that costs too much each time it is sent."""

from collections.abc import Iterator

from skill_studio.core.cause import Cause
from skill_studio.core.text import estimate_tokens
from skill_studio.diagnosis.causes import Stage
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.diagnosis.rules.rule import Example, FilePart, LintRule, check
from skill_studio.diagnosis.rules.subject import Subject

LONG_BODY = LintRule(
    Cause.LONG_BODY,
    Severity.HINT,
    Stage.CALLABLE,
    when="The body is over 200 lines, or past the 5,000 tokens that survive compaction.",
    effect="All of it is sent each time the skill runs.",
    advice="Move detail into supporting files, which the model reads when it needs them.",
    fires=[Example("line\n" * 200)],
    passes=[Example("line\n" * 199)],
)

_MOST_LINES = 200
_TOKENS_KEPT = 5_000


@check(FilePart.TEXT, order=130)
def long_body(subject: Subject) -> Iterator[Finding]:
    start = subject.body_start
    lines = subject.text.count("\n", start)
    if not subject.text.endswith("\n"):
        lines += 1
    tokens = 0
    # No token is shorter than two bytes.
    if subject.header.size > 2 * _TOKENS_KEPT:
        tokens = estimate_tokens(subject.document.body)
    if tokens > _TOKENS_KEPT:
        message = f"Its body has about {tokens:,} tokens."
        effect = f"After compaction, only the first {_TOKENS_KEPT:,} tokens come back."
        yield subject.finding(LONG_BODY, message, (start, start))._replace(effect=effect)
    elif lines > _MOST_LINES:
        yield subject.finding(LONG_BODY, f"Its body has {lines:,} lines.", (start, start))

"""Shell snippets that run though they are examples, and those that the agent refuses to run."""

import re
from collections.abc import Iterator

from skill_studio.core.cause import Cause
from skill_studio.core.frontmatter import Frontmatter
from skill_studio.core.header import Header
from skill_studio.core.marked import Mark, MarkedText
from skill_studio.core.phrases import brief
from skill_studio.core.skill import State
from skill_studio.core.snippets import Snippet
from skill_studio.core.steps import Caller
from skill_studio.diagnosis.checks.subject import Fault, Subject
from skill_studio.diagnosis.finding import Finding

_EXAMPLE = re.compile(
    r"\b(?:examples?|e\.g\.|syntax|for instance|like this|such as)(?!\w)|例如|示例|比如|语法"
)
_STAND_IN = re.compile(r"(?:(?:your|some|my|shell|bash)[-_ ])?(?:command|cmd)|<[\w -]+>|\.\.\.|…")
_OUTPUT_LANGUAGES = ("", "text", "txt", "diff", "json", "console")
_LONGEST_FRAME = 2_000


def snippet_faults(subject: Subject) -> Iterator[Finding]:
    if not subject.snippets:
        return
    examples = (snippet for snippet in subject.snippets if _is_example(subject, snippet))
    faults = (
        Fault(start, end, f"{brief(command)} is written as an example, but the agent runs it.")
        for start, end, command in examples
    )
    yield from subject.line_by_line(Cause.SHELL_IN_EXAMPLE, faults)
    yield from subject.line_by_line(Cause.SHELL_NOT_ALLOWED, _refused(subject))


def _is_example(subject: Subject, snippet: Snippet) -> bool:
    markdown = subject.markdown
    block = markdown.block_at(snippet.start)
    if _STAND_IN.fullmatch(snippet.command):
        return True
    if block is None:
        before = markdown.before(snippet.start)
        is_set_off = before.startswith(("    ", "\t", ">"))
        lead = markdown.lead_in(snippet.start - len(before)) if is_set_off else ""
        return (
            bool(_EXAMPLE.search(f"{lead} {before[-40:]}".lower()))
            or markdown.span_at(snippet.start) is not None
        )
    if block.language.startswith("!"):
        return False
    # A fence that holds nothing else is a frame for the command's output.
    lines = subject.text[block.start : min(block.end, block.start + _LONGEST_FRAME)].splitlines()[
        1:-1
    ]
    is_frame = block.language in _OUTPUT_LANGUAGES and all(
        line.lstrip()[:2] in ("!`", "") for line in lines
    )
    return not is_frame or bool(_EXAMPLE.search(markdown.lead_in(block.start).lower()))


def _refused(subject: Subject) -> Iterator[Fault]:
    """The rule set judges each snippet, for a copy of the skill that nothing else holds back."""
    header = Header(Frontmatter({"allowed-tools": subject.values.get("allowed-tools")}))
    skill = subject.skill._replace(state=State.ACTIVE, header=header)

    def refusal(text: str) -> str | None:
        marked = MarkedText(text).marking([(0, len(text), Mark.SHELL)])
        reason = subject.rules.runner.admit(subject.survey, skill, Caller.USER, marked).reason
        return reason.text if reason and reason.cause is Cause.SHELL_NOT_ALLOWED else None

    if refusal("\n".join(subject.text[start:end] for start, end, _ in subject.snippets)):
        for start, end, _ in subject.snippets:
            if message := refusal(subject.text[start:end]):
                yield Fault(start, end, message)

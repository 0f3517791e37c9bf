"""Text that a merge or a scaffold left behind."""

import re
from collections.abc import Iterator
from itertools import islice

from skill_studio.core.cause import Cause
from skill_studio.core.lazy_pattern import lazy_pattern
from skill_studio.core.phrases import brief
from skill_studio.diagnosis.causes import Stage
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.diagnosis.rules.rule import Example, FilePart, LintRule, check
from skill_studio.diagnosis.rules.subject import MOST_EXAMINED, MOST_OF_A_KIND, Fault, Subject

_OPENS, _CLOSES = "<" * 7, ">" * 7
_CONFLICT = f"{_OPENS} HEAD\nShip it.\n=======\nHold it.\n{_CLOSES} topic"

CONFLICT_MARKERS = LintRule(
    Cause.CONFLICT_MARKERS,
    Severity.WARNING,
    Stage.RUNS,
    when="A merge left its markers in the file. A code block in a skill about conflicts may show "
    "them.",
    effect="The agent reads the markers, and every version that stands between them.",
    advice="Keep one version, and delete the marker lines.",
    fires=[Example(_CONFLICT)],
    passes=[Example(f"A conflict looks so:\n```\n{_CONFLICT}\n```"), Example("Steps\n=======")],
)
UNFILLED_TEMPLATE = LintRule(
    Cause.UNFILLED_TEMPLATE,
    Severity.WARNING,
    Stage.RUNS,
    when="A scaffold's own text is still there: a TODO for a description, a `[TODO: …]` line, or a "
    "variable such as `{{skill_name}}`. It is a hint in a skill that `new` has only just made.",
    effect="The model gets the note that was meant for the author.",
    advice="Write your own text in its place, or delete it.",
    fires=[Example(description="TODO"), Example("[TODO: Add the steps]")],
    passes=[Example("Mark each gap with [TODO: why].", description="TODO lists, kept in order.")],
)

# SEARCH and REPLACE belong to a format for edits.
_MARKER = lazy_pattern(r"(?:<{7}|>{7})(?: (?!SEARCH|REPLACE)[^\n]*|\r?$)", re.MULTILINE)
_OF_CONFLICTS = lazy_pattern(r"conflict|\bmarkers\b|\brebas(?:e|ing)|冲突|衝突|競合|충돌", re.I)

_VARIABLE = r"(?:\$?\{\{?[^{}\n]+\}\}?|<%[^\n]+%>|__[A-Z_]+__)"
_PROMPT = r"\[(?:TODO|TBD|FIXME|待办|待填写|待补充)(?:[:：]| -)"
_UNFILLED_FIELD = lazy_pattern(
    rf"\A(?:{_VARIABLE}|(?i:todo|tbd|fixme|placeholder)|待办|待填写|待补充)\.?\Z"
    r"|\A(?=[\[<][^\[\]<>]+[\]>]\.?\Z).*?(?i:\b(?:descri|what\b|your\b|insert\b|name\b|todo\b)|描述)"
    rf"|\A(?:TODO|TBD|FIXME)(?:[:：]| [-–—] )|(?<!`){_PROMPT}"
    r"|(?<![`{])(?i:\{\{?[ .]*(?:cookiecutter\.\w+|skill[-_ ]?(?:name|title|description)) *\}\}?)"
    r"|\A(?i:replace (?:this )?with (?:an? |the |your )?(?:\w+ )?description"
    r"|(?:(?:an? )?(?:[\w-]+,? ){0,2}description of |describe |explain )?"
    r"what (?:this|the|your) (?:skill|command) does"
    r"|(?:your |add (?:an? |your )?)?(?:skill )?description(?: goes)? here)"
)
_UNFILLED_LINE = lazy_pattern(rf"{_PROMPT}[^\n]*")
_LINE_LEAD = lazy_pattern(r"(?:[#>*+-]+ |[0-9]+\. )?")
_UNFILLED_TITLE = lazy_pattern(
    r"\s*+# ((?i:(?:\{\{?|[\[<]|__)[ .]*(?:(?:your |cookiecutter\.)?skill[-_ ]?(?:name|title))"
    r"[^\n]{0,40}))"
)
_UNRENDERED = lazy_pattern(r"\{\{ ?([A-Z][A-Z0-9_]+|cookiecutter\.\w+|skill_\w+) ?\}\}")
_OF_TEMPLATES = lazy_pattern(
    r"replac|fill|placeholder|templat|substitut|variable|\bform|模板|替换|占位|填", re.I
)
# The lines that ask for text in the body that `new` writes, and in that of `npx skills init`.
_OUR_PROMPTS = (
    "Name the requests that this skill is for.",
    "Name the similar requests that it should leave alone.",
    "Say what to do first.",
    "Say how to check the result.",
    "Say what to do with it.",
    "Say what to do with the arguments.",
    "State each rule, and the reason for it.",
    "Show one short example of code that follows it.",
)
_OTHER_PROMPTS = (
    "Instructions for the agent to follow when this skill is activated.",
    "Describe when this skill should be used.",
    "Insert instructions below",
)
_LONGEST_SCAFFOLD = 260
_ROOM_FOR_AN_ARGUMENT = 25


@check(FilePart.TEXT, order=60)
def conflict_markers(subject: Subject) -> Iterator[Finding]:
    text = subject.text
    if _OPENS not in text and _CLOSES not in text:
        return
    teaches = _OF_CONFLICTS.search(_MARKER.sub("", text))
    faults = []
    is_open = False
    for marker in islice(_MARKER.finditer(text), MOST_EXAMINED):
        start = marker.start()
        is_shown = teaches and subject.markdown.block_at(start)
        if is_shown or (start > subject.start and text[start - 1] != "\n"):
            continue
        opens = marker[0].startswith(_OPENS)
        if opens or not is_open:
            message = f'A merge left its marker "{brief(marker[0], 30)}" in the file.'
            faults.append(Fault(start, marker.end(), message))
        is_open = opens
    yield from subject.line_by_line(CONFLICT_MARKERS, faults)


@check(FilePart.FIELDS, order=15)
def unfilled_fields(subject: Subject) -> Iterator[Finding]:
    for key in ("name", "description", "when_to_use"):
        value = subject.values.get(key)
        if isinstance(value, list | dict):
            # YAML takes [a prompt] for a list, and {{a_variable}} for a table.
            value = subject.text[slice(*subject.value_range(key))]
        if not isinstance(value, str) or (key == "name" and value.isalpha()):
            continue
        if _is_unfilled(value.strip()):
            message = f'The {key} still has a template\'s text: "{brief(value)}".'
            found = subject.finding(UNFILLED_TEMPLATE, message, subject.value_range(key))
            yield found._replace(effect="The model has only that text to choose the skill by.")


def _is_unfilled(value: str) -> bool:
    may_be_inside = "[" in value or "{" in value
    return bool((_UNFILLED_FIELD.search if may_be_inside else _UNFILLED_FIELD.match)(value))


@check(FilePart.TEXT, order=60)
def unfilled_body(subject: Subject) -> Iterator[Finding]:
    text = subject.text
    start = subject.body_start
    spans = []
    if title := _UNFILLED_TITLE.match(text, start):
        spans.append(title.span(1))
    prompts = [each.span() for each in subject.matches(_UNFILLED_LINE)]
    for sentence in (*_OUR_PROMPTS, *_OTHER_PROMPTS):
        at = text.find(sentence, start)
        if at >= 0 and not text[at + len(sentence) : subject.line_end(at)].strip():
            prompts.append((at, at + len(sentence)))
    spans += (span for span in prompts if _stands_alone(subject, *span))
    spans += _unrendered(subject)
    faults = [
        Fault(at, end, f'The body still has a template\'s text: "{brief(text[at:end])}".')
        for at, end in sorted(spans)
    ]
    # A new skill's body has its name, and a line that spells each argument twice.
    longest = _LONGEST_SCAFFOLD + len(subject.skill.name)
    longest += sum(_ROOM_FOR_AN_ARGUMENT + 2 * len(each) for each in subject.header.argument_names)
    is_just_made = len(text) - start < longest and all(
        text[at:end] in _OUR_PROMPTS for at, end in spans
    )
    findings = subject.line_by_line(UNFILLED_TEMPLATE, faults)
    if is_just_made:
        findings = (found._replace(severity=Severity.HINT) for found in islice(findings, 1))
    yield from findings


def _unrendered(subject: Subject) -> Iterator[tuple[int, int]]:
    """A generator's variables in the prose, unless the text tells the model what to put there."""
    variables = list(subject.matches(_UNRENDERED))
    if not variables:
        return
    markdown = subject.markdown
    rest = _UNRENDERED.sub("", subject.text)
    if _OF_TEMPLATES.search(rest):
        return
    for variable in variables[:MOST_OF_A_KIND]:
        at = variable.start()
        if not (markdown.block_at(at) or markdown.span_at(at) or variable[1] in rest):
            yield variable.span()


def _stands_alone(subject: Subject, start: int, end: int) -> bool:
    """Whether it starts a line outside code, where it cannot be a template for the model's use."""
    markdown = subject.markdown
    is_link = "](" in subject.text[start:end]
    return bool(_LINE_LEAD.fullmatch(markdown.before(start))) and not (
        is_link or markdown.block_at(start)
    )

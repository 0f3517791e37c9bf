"""Running every check on one file."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from skill_studio.core.cause import Cause
from skill_studio.core.skill import Kind
from skill_studio.core.text import estimate_tokens
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.diagnosis.lint.silencing import Silenced, silenced_lines
from skill_studio.diagnosis.rules import characters, description, fields, names
from skill_studio.diagnosis.rules.arguments import undeclared_arguments
from skill_studio.diagnosis.rules.calls import SkillCall, calls
from skill_studio.diagnosis.rules.commands import CommandPath, routes
from skill_studio.diagnosis.rules.fences import unread_frontmatter
from skill_studio.diagnosis.rules.forks import fork_cannot_ask
from skill_studio.diagnosis.rules.paths import dead_patterns
from skill_studio.diagnosis.rules.placeholders import placeholder_faults
from skill_studio.diagnosis.rules.portable import OPEN_FIELDS, open_format_faults
from skill_studio.diagnosis.rules.references import Reference, references
from skill_studio.diagnosis.rules.scripts import RunScript, scripts
from skill_studio.diagnosis.rules.shell import snippet_faults
from skill_studio.diagnosis.rules.subject import Subject
from skill_studio.diagnosis.rules.syntax import yaml_faults
from skill_studio.diagnosis.rules.unfilled import unfilled_arguments
from skill_studio.diagnosis.rules.variables import unknown_variables

_MOST_LINES = 200
_TOKENS_KEPT = 5_000


class Examination(NamedTuple):
    """All that is kept of an examination. It holds none of the body."""

    findings: tuple[Finding, ...] = ()
    references: tuple[Reference, ...] = ()
    scripts: tuple[RunScript, ...] = ()
    silenced: Silenced = frozenset()
    routes: tuple[CommandPath, ...] = ()
    calls: tuple[SkillCall, ...] = ()


def examine(subject: Subject, *, portable: bool = False) -> Examination:
    if findings := characters.not_text(subject):
        return Examination(tuple(findings))
    if unread := unread_frontmatter(subject):
        findings.append(unread)
    else:
        findings += (finding for check in _OF_FRONTMATTER for finding in check(subject))
        findings += _not_portable(subject, is_enforced=portable)
    findings += (finding for check in _OF_TEXT for finding in check(subject))
    return Examination(
        tuple(findings),
        references(subject),
        scripts(subject),
        silenced_lines(subject.text),
        routes(subject),
        calls(subject),
    )


def _not_portable(subject: Subject, *, is_enforced: bool) -> Iterator[Finding]:
    skill = subject.skill
    frontmatter = subject.frontmatter
    if skill.kind is not Kind.SKILL:
        return
    if not is_enforced and (frontmatter.error or not frontmatter.is_present):
        return
    folder_name = subject.folder.name if subject.folder else ""
    for key, message in open_format_faults(subject.header, folder_name):
        if is_enforced or key in OPEN_FIELDS:
            found = subject.finding(Cause.NOT_PORTABLE, message, subject.key_range(key))
            yield found._replace(severity=Severity.ERROR) if is_enforced else found
    if not is_enforced and isinstance(subject.values.get("argument-hint"), list | dict):
        message = (
            "argument-hint is read as a list, and some agents refuse a skill unless it is text."
        )
        yield subject.finding(
            Cause.NOT_PORTABLE,
            message,
            subject.value_range("argument-hint"),
            advice="Put it in quotes.",
        )


def _long_body(subject: Subject) -> Iterator[Finding]:
    text = subject.text
    start = subject.body_start
    lines = text.count("\n", start)
    if not text.endswith("\n"):
        lines += 1
    tokens = 0
    # No token is shorter than two bytes.
    if subject.header.size > 2 * _TOKENS_KEPT:
        tokens = estimate_tokens(subject.document.body)
    if tokens > _TOKENS_KEPT:
        found = subject.finding(
            Cause.LONG_BODY, f"Its body has about {tokens:,} tokens.", (start, start)
        )
        yield found._replace(
            effect=f"After compaction, only the first {_TOKENS_KEPT:,} tokens come back."
        )
    elif lines > _MOST_LINES:
        yield subject.finding(Cause.LONG_BODY, f"Its body has {lines:,} lines.", (start, start))


_Check = Callable[[Subject], Iterator[Finding]]
_OF_FRONTMATTER: tuple[_Check, ...] = (
    yaml_faults,
    fields.misspelt_keys,
    fields.invalid_values,
    fields.ignored_keys,
    fields.unusable_name,
    fields.broad_tools,
    names.wide_separators,
    names.unknown_tools,
    names.unknown_events,
    names.pinned_model,
    description.lost_to_comment,
    description.cut_short,
    description.vague,
    dead_patterns,
)
_OF_TEXT: tuple[_Check, ...] = (
    characters.encoding,
    characters.hidden_text,
    placeholder_faults,
    unfilled_arguments,
    undeclared_arguments,
    fork_cannot_ask,
    unknown_variables,
    snippet_faults,
    _long_body,
)

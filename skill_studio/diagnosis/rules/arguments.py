"""Arguments that `argument-hint` promises, and nothing declares."""

import re
from collections.abc import Iterator
from itertools import islice

from skill_studio.core.cause import Cause
from skill_studio.diagnosis.finding import Finding
from skill_studio.diagnosis.rules.subject import MOST_EXAMINED, MOST_OF_A_KIND, Subject

_SLOT = re.compile(r"\[[^\]]*\]|<[^>]*>|[^\s,]+")
_NAME = re.compile(r"(?<![\w-])[^\W\d][\w-]*")
_SHELL_OR_TEXT = ("", "!", "bash", "sh", "shell", "zsh", "console", "text", "sql")


def hinted_slots(subject: Subject) -> list[str]:
    """What `argument-hint` promises, one item for each argument."""
    hint = subject.header.text("argument-hint")
    return _SLOT.findall(hint[:1_000])


def undeclared_arguments(subject: Subject) -> Iterator[Finding]:
    syntax = subject.rules.runner.syntax
    if syntax is None or not syntax.has_names or "argument-hint" not in subject.values:
        return
    hinted = dict.fromkeys(_NAME.findall(" ".join(hinted_slots(subject))))
    for name in list(hinted)[:MOST_OF_A_KIND]:
        is_known = name in subject.header.argument_names
        # A $N or a $PR is a shell's way to write a value that the model works out.
        if is_known or name.isupper() or f"${name}" not in subject.text:
            continue
        if _is_assigned(subject.text, name):
            continue
        if use := _first_use(subject, name):
            message = f"argument-hint promises {name}, but arguments does not declare it."
            advice = f"List {name} under arguments, in the place where it is typed."
            yield subject.finding(Cause.UNDECLARED_ARGUMENT, message, use, advice=advice)


def _is_assigned(text: str, name: str) -> bool:
    word = re.escape(name)
    binding = r"for|read(?: -r)?|arg(?:json)?|as|[Ss]et"
    assignment = rf"(?<![\w-]){word}`? ?=|\b(?:{binding}) `?\$?{word}\b|\${word}: "
    return bool(re.search(assignment, text))


def _first_use(subject: Subject, name: str) -> tuple[int, int] | None:
    uses = re.compile(rf"(?<!\\)\${re.escape(name)}(?![A-Za-z0-9_])")
    for use in islice(uses.finditer(subject.text, subject.body_start), MOST_EXAMINED):
        block = subject.markdown.block_at(use.start())
        # In single quotes it belongs to jq, perl or the like.
        is_quoted = subject.markdown.before(use.start()).count("'") % 2 == 1
        if block is None or (block.language in _SHELL_OR_TEXT and not is_quoted):
            return use.span()
    return None

"""Placeholders that are filled by accident, in the wrong order, or inside a command."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import islice

from skill_studio.core.cause import Cause
from skill_studio.core.phrases import brief
from skill_studio.core.substitution import Placeholder, Syntax, find_placeholders
from skill_studio.diagnosis.checks.markdown import Block
from skill_studio.diagnosis.checks.subject import (
    MOST_EXAMINED,
    MOST_OF_A_KIND,
    Change,
    Fault,
    Subject,
)
from skill_studio.diagnosis.finding import Finding

# Where a missing argument leaves `$N` alone, nobody types enough words to reach `$50`.
_MOST_WORDS = 20
_HIGHEST_MEANT = 9
_MAY_HAVE_ONE = re.compile(r"\$(?:[0-9]|ARGUMENTS)")
_COSTS = re.compile(
    r"(?:\b(?:costs|costing|worth|priced at|(?:price|fee|cost) is) (?:just |only )?|(?:花费|售价|收费) ?)\Z"
)
# Weaker signs, which count only in a skill that declares no arguments.
_PRICE_BEFORE = re.compile(
    r"(?:\b(?:costs?|costing|prices?d?|pays?|paid|fees?|budget|spend|spent|charges?|worth|saves)"
    r"(?: (?:is|are|at|about|just|only|under|us|you|them))*:? "
    r"|\b(?:costs?|prices?|fees?)\b[^$.]{0,16} (?:is|are|at) "
    r"|[~≈] ?|\bus|\$[0-9.,]+[kmb]? ?(?:-|–|to) ?|(?:价格|费用|花费|售价|成本|收费|免费)[^$]{0,6})\Z"
)
_PRICE_AFTER = re.compile(
    r"\+|[-–][0-9]|[.,][0-9]|[KMBk]\b|\s?/\s?(?:mo|month|yr|year|day|hr|hour|user|seat|[0-9]*[KMG]B?|月|年)\b"
    r"|\s(?:per|an? (?:month|year|day|seat)|USD|million|billion|dollars?)\b|\s?(?:美元|美金)"
)
_OWN_DOLLARS = re.compile(
    r"\b(?:[gmn]?awk|perl|sed|local|replace\w*|rewrite|WHERE|VALUES|SET|basename|dirname)\b"
)
_SCRIPT = re.compile(r"#!/|\b\w+ ?\(\) ?\{|\bfunction \w|\b[gmn]?awk\b[^\n]*'[^'\n]*\n")
_OTHER_PRICE = re.compile(r"\$[0-9](?:[0-9]|[.,][0-9]|[KMk]\b| (?:each|off|fee)\b)")
_OWN_FRONTMATTER = re.compile(r"[^\n]*\n---\r?\n[\w-]+:")
_TEACHES = re.compile(
    r"syntax|back-?reference|capture group|positional|regex|placeholder|parameteri[sz]ed", re.I
)
_PRICE, _CODE, _COMMAND = "a price", "code", "a command, which may well take an argument"
_COMMAND_LANGUAGES = (
    "",
    "!",
    "bash",
    "sh",
    "shell",
    "zsh",
    "console",
    "text",
    "markdown",
    "md",
    "yaml",
    "json",
)


def placeholder_faults(subject: Subject) -> Iterator[Finding]:
    syntax, names = subject.rules.runner.syntax, subject.header.argument_names
    if syntax is None or not (names or subject.search(_MAY_HAVE_ONE, "$")):
        return
    shift = subject.body_start
    found = [
        Placeholder(start + shift, end + shift, kind, argument)
        for start, end, kind, argument in islice(
            find_placeholders(subject.document.body, names, syntax), MOST_EXAMINED
        )
        if kind != "escape"
    ]
    accidents = _accidents(subject, found)
    meant = [each for each in found if each not in accidents]
    yield from _accidental(subject, accidents, syntax)
    yield from _counts_from_one(subject, meant, syntax)
    yield from _in_shell(subject, meant)
    used = {each.argument for each in meant}
    unused = [name for at, name in enumerate(names) if at not in used] if syntax.has_names else []
    for name in unused[:MOST_OF_A_KIND]:
        message = f"arguments declares {brief(name)}, and the body never has ${brief(name)}."
        yield subject.finding(Cause.UNUSED_ARGUMENT, message, subject.value_range("arguments"))


def _accidents(subject: Subject, found: list[Placeholder]) -> dict[Placeholder, str]:
    """The `$N` that their author did not mean as arguments, each with what it is instead."""
    is_declared = any(key in subject.values for key in ("argument-hint", "arguments"))
    if not is_declared and _teaches_placeholders(subject, found):
        return {each: _CODE for each in found if each.kind == "position"}
    is_declared |= any(each.kind != "position" for each in found)
    is_script = cache(partial(_is_script, subject.text))
    looks = {
        each: _looks_like(subject, each, is_declared, is_script)
        for each in found
        if each.kind == "position"
    }
    takes_arguments = is_declared or any(
        look is None and each.argument <= 1 for each, look in looks.items()
    )
    accidents, reached = {}, {each.argument for each in found if each.kind != "position"}
    for each, look in sorted(looks.items(), key=lambda pair: pair[0].argument):
        # Nobody takes the sixth argument and none of those just before it.
        is_isolated = each.argument > 1 and reached.isdisjoint(
            (each.argument - 1, each.argument - 2)
        )
        if look in (_CODE, _PRICE) or (look == _COMMAND and not takes_arguments) or is_isolated:
            accidents[each] = _CODE if look == _COMMAND else look or _PRICE
        else:
            reached.add(each.argument)
    return accidents


def _teaches_placeholders(subject: Subject, found: list[Placeholder]) -> bool:
    """It shows other skills or commands, each with its own frontmatter and its own `$N`."""
    blocks = {subject.markdown.block_at(each.start) for each in found if each.kind == "position"}
    return any(block and _OWN_FRONTMATTER.match(subject.text, block.start) for block in blocks)


def _looks_like(
    subject: Subject, each: Placeholder, is_declared: bool, is_script: Callable[[Block], bool]
) -> str | None:
    """`None` for what reads as an argument."""
    markdown = subject.markdown
    before, block = markdown.before(each.start), markdown.block_at(each.start)
    line, span = (
        before + markdown.after(each.start),
        None if block else markdown.span_at(each.start),
    )
    is_code = block is not None or span not in (None, subject.text[each.start : each.end])
    if is_code and (_OWN_DOLLARS.search(span or before) or (block and is_script(block))):
        return _CODE
    if _PRICE_AFTER.match(subject.text, each.end) or each.argument > _HIGHEST_MEANT:
        return _PRICE
    if is_code:
        return None if subject.in_snippet(each.start) else _COMMAND
    if span:
        return _CODE if not is_declared and _TEACHES.search(line) else None
    lead = before[-40:].lower()
    return (
        _PRICE
        if _COSTS.search(lead)
        or (not is_declared and (_PRICE_BEFORE.search(lead) or _OTHER_PRICE.search(line)))
        else None
    )


def _is_script(text: str, block: Block) -> bool:
    return block.language not in _COMMAND_LANGUAGES or bool(
        _SCRIPT.search(text, block.start, block.end)
    )


def _accidental(
    subject: Subject, accidents: dict[Placeholder, str], syntax: Syntax
) -> Iterator[Finding]:
    replaced = sorted(
        each for each in accidents if each.argument < _MOST_WORDS or not syntax.keeps_missing
    )
    changes = [Change(each.start, each.start, "\\") for each in replaced]
    can_escape = all(subject.text[each.start - 1 : each.start] != "\\" for each in replaced)

    def fault(each: Placeholder) -> Fault:
        written, otherwise = (
            subject.text[each.start : each.end],
            "" if syntax.keeps_missing else ", or with nothing",
        )
        result = f"the agent replaces it with word {each.argument + 1} of the arguments{otherwise}"
        return Fault(each.start, each.end, f"{written} looks like {accidents[each]}, but {result}.")

    fix = subject.fix(changes) if can_escape else None
    yield from subject.line_by_line(Cause.ACCIDENTAL_PLACEHOLDER, map(fault, replaced), fix)


def _counts_from_one(
    subject: Subject, meant: list[Placeholder], syntax: Syntax
) -> Iterator[Finding]:
    numbered = [each for each in meant if each.kind in ("position", "index")]
    takes_first = any(each.argument == 0 for each in meant)
    if syntax.first_position or takes_first or not any(each.argument == 1 for each in numbered):
        return

    def lowered(each: Placeholder) -> str:
        return subject.text[each.start : each.end].replace(
            str(each.argument), str(each.argument - 1)
        )

    faults = (
        Fault(
            start,
            end,
            f"It uses {subject.text[start:end]} and never $0, but positions count from zero.",
        )
        for start, end, _, _ in numbered
    )
    fix = subject.fix([Change(each.start, each.end, lowered(each)) for each in numbered])
    yield from subject.line_by_line(Cause.COUNTS_FROM_ONE, faults, fix)


def _in_shell(subject: Subject, meant: list[Placeholder]) -> Iterator[Finding]:
    faults = (
        Fault(
            start, end, f"{subject.text[start:end]} is pasted into a shell snippet as it was typed."
        )
        for start, end, _, _ in meant
        if subject.in_snippet(start)
    )
    yield from subject.line_by_line(Cause.ARGUMENTS_IN_SHELL, faults)

"""Placeholders under an agent that never fills them in."""

from collections.abc import Iterator
from itertools import islice

from skill_studio.core.cause import Cause
from skill_studio.core.phrases import brief
from skill_studio.core.substitution import Syntax, find_placeholders
from skill_studio.diagnosis.finding import Finding
from skill_studio.diagnosis.rules.subject import MOST_EXAMINED, Subject


def unfilled_arguments(subject: Subject) -> Iterator[Finding]:
    """Only where the rule set knows that nothing is filled in, and so says what to do instead."""
    advice = subject.rules.about.instead.get("arguments")
    if advice is None:
        return
    # Undeclared, a `$1` is more often a price or shell code.
    is_declared = any(key in subject.values for key in ("argument-hint", "arguments"))
    found = find_placeholders(subject.document.body, subject.header.argument_names, Syntax())
    for each in islice(found, MOST_EXAMINED):
        if each.kind == "escape" or (each.kind == "position" and not is_declared):
            continue
        start = subject.body_start + each.start
        end = subject.body_start + each.end
        message = f"{subject.rules.title} does not fill in {brief(subject.text[start:end])}."
        yield subject.finding(Cause.ARGUMENTS_UNSUPPORTED, message, (start, end), advice=advice)
        return

"""The text that the model gets, with every substitution marked, and the lines above it."""

import re
from collections import defaultdict
from functools import lru_cache

from skill_studio.core.header import Header
from skill_studio.core.marked import Mark, MarkedText, Replacement
from skill_studio.core.secrets.finder import find_secrets
from skill_studio.core.secrets.table import HIDDEN
from skill_studio.core.skill import Skill, Tier
from skill_studio.engine.preview import CallFact, Preview
from skill_studio.present.lines import Line, Run, Stretch, joined, line
from skill_studio.sources.world import World
from skill_studio.tui.paint import highlight
from skill_studio.tui.paint.layout import spread, width_of

_LIST_ITEM = re.compile(r" {0,12}(?:[-*+]|[0-9]{1,3}[.)]) ")
_MOST_ARGUMENTS = 20
_FACT_STYLES: dict[str, str] = {
    CallFact.ASKS: "warn",
    CallFact.WRITES: "warn",
    CallFact.READS: "ok",
    CallFact.CLOSED: "warn",
}


def content_lines(content: MarkedText) -> list[Line]:
    # An argument that is missing leaves nothing in the text, so a sign has to hold its place.
    holes = []
    for span in content.spans:
        if span.start == span.end and span.mark is Mark.UNFILLED:
            holes.append(Replacement(span.start, span.end, "∅", Mark.UNFILLED))
    content = content.replaced(holes)
    texts = highlight.split_lines(content.text)
    languages = highlight.languages(texts)
    marks = _marks_by_line(content)
    return [
        sent_line(text, languages[number], *marks.get(number, ()))
        for number, text in enumerate(texts)
    ]


# A key changes few of a long skill's lines.
@lru_cache(maxsize=10_000)
def sent_line(text: str, language: str, *marks: Stretch) -> Line:
    item = _LIST_ITEM.match(text)
    hang = item.end() if item else 0
    return Line(text, lambda: [*highlight.stretches(text, language), *marks], hang)


def _marks_by_line(content: MarkedText) -> dict[int, list[Stretch]]:
    text = content.text
    marks: dict[int, list[Stretch]] = defaultdict(list)
    number = line_start = counted = 0
    for start, end, mark, _ in content.spans:
        if passed := text.count("\n", counted, start):
            number = number + passed
            line_start = text.rfind("\n", counted, start) + 1
        counted = start
        column = start - line_start
        for offset, part in enumerate(text[start:end].split("\n")):
            marks[number + offset].append((column, column + len(part), str(mark)))
            column = 0
    return marks


def without_scratch_home(content: MarkedText, world: World) -> MarkedText:
    """`World.without_scratch`, keeping the marks in place."""
    if not world.is_demo:
        return content
    home = str(world.home)
    edits = []
    at = content.text.find(home)
    while at >= 0:
        edits.append(Replacement(at, at + len(home), "~"))
        at = content.text.find(home, at + len(home))
    return content.replaced(edits) if edits else content


def without_secrets(content: MarkedText) -> MarkedText:
    # Several words could be an instruction, which the user has to be able to read.
    secrets = find_secrets(content.text, phrases=False)
    return content.replaced(Replacement(each.start, each.end, HIDDEN) for each in secrets)


def has_real_text(skill: Skill) -> bool:
    """What stands in for a built-in skill's text says nothing of its size."""
    return skill.tier is not Tier.BUNDLED or bool(skill.path)


def facts_line(view: Preview, tokens: int | None, width: int) -> list[Line]:
    """The arguments and the facts: on one line where they fit, else on two."""
    values: list[Run] = []
    for label, value in view.values[:_MOST_ARGUMENTS]:
        values += [(f"{label} = ", "muted"), _argument(value), "   "]
    styled_facts = [(fact, _FACT_STYLES.get(fact, "muted")) for fact in view.facts]
    if tokens is not None and has_real_text(view.skill):
        styled_facts.append((f"~{tokens:,}\xa0tokens", "muted"))
    facts = joined(styled_facts)
    if values and width_of(*values, *facts) <= width:
        return [spread([*values, ""], facts, width)]
    return [line(*runs) for runs in (values, facts) if runs]


def _argument(value: str | None) -> Run:
    if value is None:
        return "∅", "warn"
    return value or '""', "ok bold"


def argument_hint(header: Header) -> str:
    names = " ".join(f"[{name}]" for name in header.argument_names)
    return header.text("argument-hint") or names or "arguments"


def twin_line(difference: str | None) -> list[Line]:
    if not difference:
        return []
    return [line(("≠ ", "secondary bold"), (difference, "secondary"), hang=2)]

"""The lines above a skill's text: its arguments, and how it runs."""

from skill_studio.core.header import Header
from skill_studio.core.skill import Tier
from skill_studio.engine.preview import Preview
from skill_studio.present.lines import (
    Line,
    Run,
    joined,
    line,
)
from skill_studio.tui.paint.layout import spread, width_of

_MOST_ARGUMENTS = 20
_FACT_STYLES = {
    "asks first": "warn",
    "tools can write": "warn",
    "read-only tools": "ok",
    "model cannot call it": "warn",
}


def facts_line(view: Preview, tokens: int, width: int) -> list[Line]:
    """The arguments and the facts: on one line where they fit, else on two."""
    values: list[Run] = []
    for label, value in view.values[:_MOST_ARGUMENTS]:
        values += [(f"{label} = ", "muted"), _argument(value), "   "]
    styled_facts = [(fact, _FACT_STYLES.get(fact, "muted")) for fact in view.facts]
    # What stands in for a built-in skill's text says nothing of its size.
    if view.skill.tier is not Tier.BUNDLED or view.skill.path:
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

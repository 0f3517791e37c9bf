"""How tiers and states look."""

from skill_studio.core.cause import Cause
from skill_studio.core.skill import Kind, Skill, State, Tier

STATE_STYLES = {
    State.ACTIVE: "ok",
    State.NAME_ONLY: "warn",
    State.STANDBY: "accent",
    State.UNDISCOVERED: "accent",
    State.USER_ONLY: "secondary",
    State.OFF: "muted",
    State.SHADOWED: "warn",
    State.DUPLICATE: "muted",
    State.UNKNOWN: "muted",
    State.NOT_LOADED: "bad",
}
TIER_STYLES = {
    Tier.BUNDLED: "muted",
    Tier.MANAGED: "warn",
    Tier.USER: "primary",
    Tier.PROJECT: "ok",
    Tier.PLUGIN: "secondary",
    Tier.MCP: "accent",
}
_SHORT_REASONS = {
    Cause.NESTED_TOO_DEEP: "too deep",
    Cause.OTHER_AGENT_FOLDER: "other agent",
    Cause.LOOSE_FILE: "loose file",
    Cause.BROKEN_LINK: "broken link",
    Cause.FILE_NAME_CASE: "wrong case",
    Cause.NO_SKILL_FILE: "no SKILL.md",
    Cause.TOO_LARGE: "too large",
    Cause.UNREADABLE: "unreadable",
    Cause.NOT_CONNECTED: "not started",
    Cause.SERVER_FAILED: "failed",
    Cause.NOT_OFFERED: "not offered",
    Cause.AGENT_REJECTS: "rejected",
    Cause.PLUGIN_NOT_INSTALLED: "not installed",
    Cause.UNTRUSTED_FOLDER: "not trusted",
}
_BY_CHOICE = (Cause.OTHER_AGENT_FOLDER, Cause.NOT_OFFERED)


def state_style(skill: Skill) -> str:
    if skill.is_connected_server:
        return "ok"
    if skill.reason and skill.reason.cause in _BY_CHOICE:
        return "muted"
    return STATE_STYLES[skill.state]


def state_word(skill: Skill) -> str:
    cause = skill.cause
    if skill.is_connected_server:
        return "connected"
    if cause is Cause.OVER_BUDGET and skill.state is not State.NAME_ONLY:
        return "cut short" if skill.state is State.ACTIVE else "left out"
    if not skill.state.is_loaded and cause in _SHORT_REASONS:
        return _SHORT_REASONS[cause]
    return skill.state.replace("-", " ")


def state_label(state: State) -> tuple[str, str]:
    """A state with its sign, by the name that JSON and the filter use."""
    return f"{state.glyph} {state}", STATE_STYLES[state]


def skill_label(skill: Skill) -> tuple[str, str]:
    if skill.is_connected_server:
        return "▣ connected", "ok"
    return f"{skill.state.glyph} {skill.state}", state_style(skill)


def glyph(skill: Skill) -> tuple[str, str]:
    sign = "▣" if skill.kind is Kind.SERVER else skill.state.glyph
    return f"{sign} ", state_style(skill)

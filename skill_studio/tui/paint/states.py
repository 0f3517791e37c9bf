"""How tiers and states look."""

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
    "nested-too-deep": "too deep",
    "other-agent-folder": "other agent",
    "loose-file": "loose file",
    "broken-link": "broken link",
    "file-name-case": "wrong case",
    "no-skill-file": "no SKILL.md",
    "too-large": "too large",
    "unreadable": "unreadable",
    "not-connected": "not started",
    "server-failed": "failed",
    "not-offered": "not offered",
    "agent-rejects": "rejected",
}
_BY_CHOICE = ("other-agent-folder", "not-connected", "not-offered")


def state_style(skill: Skill) -> str:
    if skill.is_connected_server:
        return "ok"
    return (
        "muted" if skill.reason and skill.reason.code in _BY_CHOICE else STATE_STYLES[skill.state]
    )


def state_word(skill: Skill) -> str:
    code = skill.reason.code if skill.reason else ""
    if skill.is_connected_server:
        return "connected"
    if code == "over-budget" and skill.state is not State.NAME_ONLY:
        return "cut short" if skill.state is State.ACTIVE else "left out"
    return (skill.state is State.NOT_LOADED and _SHORT_REASONS.get(code)) or skill.state.replace(
        "-", " "
    )


def glyph(skill: Skill) -> tuple[str, str]:
    return "▣ " if skill.kind is Kind.SERVER else f"{skill.state.glyph} ", state_style(skill)

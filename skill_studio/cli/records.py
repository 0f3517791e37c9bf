"""The JSON shapes that several commands share. A key, once here, stays."""

import math

from skill_studio.core.skill import Skill, Tier


def skill_record(skill: Skill) -> dict[str, object]:
    reason = None
    if skill.reason:
        reason = {"code": skill.reason.code, "message": skill.reason.text}
    return {
        "name": skill.name,
        "tier": skill.tier,
        "state": skill.state,
        "path": str(skill.path) if skill.path else None,
        "description": skill.description,
        "kind": skill.kind,
        "server": skill.root.group if skill.tier is Tier.MCP else None,
        "reason": reason,
    }


def plain_value(value: object) -> object:
    """A frontmatter value that JSON can hold, with whole numbers as integers."""
    if isinstance(value, dict):
        return {key: plain_value(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain_value(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value

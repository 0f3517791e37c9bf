"""What opencode is called, how it reads frontmatter, and the skill that it brings."""

import re

from skill_studio.agents.shared.built_in import BuiltIn
from skill_studio.core.parser import Dialect, quoting
from skill_studio.core.skill import Tier
from skill_studio.engine.ruleset import About

BUILT_IN = (BuiltIn("customize-opencode", 386, "Helps to change opencode's own settings"),)

ABOUT = About(
    name="opencode",
    title="opencode",
    basis="recorded from 1.19.5",
    markers=("~/.config/opencode", "~/.opencode", ".opencode", "opencode.json", "opencode.jsonc"),
    ranks=(Tier.PROJECT, Tier.USER, Tier.BUNDLED, Tier.MCP),
    instead={
        "disable-model-invocation": (
            'Give the skill "deny" or "ask" under permission.skill in opencode.json.'
        ),
        "when_to_use": "Say it in the description.",
    },
)


def _with_colon(indent: str, value: str) -> str | None:
    return value if ":" in value and not indent else None


def _repair(source: str) -> str:
    """Its parser takes a line that is indented by tabs as not indented at all."""
    return re.sub(r"(?m)^\t+", "", quoting(source, _with_colon))


PARSER = Dialect(_repair)

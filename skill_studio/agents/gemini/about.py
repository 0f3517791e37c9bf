"""What Gemini CLI is called, and the skills that it brings."""

from skill_studio.agents.shared.built_in import BuiltIn
from skill_studio.core.skill import Tier
from skill_studio.engine.ruleset import About

BUILT_IN = (
    BuiltIn("skill-creator", 230, "Helps to write a skill"),
    BuiltIn("antigravity-support", 273, "Helps with the move to Antigravity"),
)

ABOUT = About(
    name="gemini",
    title="Gemini CLI",
    basis="recorded from 0.72.0; assumes that you trust a folder that it has not asked about",
    markers=("$GEMINI_CLI_HOME", "~/.gemini", ".gemini"),
    ranks=(Tier.PROJECT, Tier.USER, Tier.PLUGIN, Tier.BUNDLED, Tier.MCP),
    instead={
        "disable-model-invocation": (
            "Name the skill in skills.disabled in .gemini/settings.json, "
            "or make it a command in .gemini/commands."
        ),
        "arguments": "Say it in words, or use a command in .gemini/commands with {{args}}.",
        "when_to_use": "Say it in the description.",
        "paths": "For text about one folder, use a GEMINI.md in that folder.",
    },
)

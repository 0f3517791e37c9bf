"""What Copilot CLI is called, which fields it reads, and the skills that it brings."""

from skill_studio.agents.shared.built_in import BuiltIn
from skill_studio.core.skill import Tier
from skill_studio.engine.ruleset import About

BOOLEAN_FIELDS = ("disable-model-invocation", "user-invocable")
BUILT_IN = (
    BuiltIn("customize-cloud-agent", 329, "Sets up the environment of the cloud agent"),
    BuiltIn("github-pr-media", 216, "Puts a picture or a video in a pull request"),
)

ABOUT = About(
    name="copilot",
    title="Copilot CLI",
    basis="recorded from 1.0.102",
    markers=("$COPILOT_HOME", "~/.copilot", ".github/skills", ".github/copilot"),
    ranks=(Tier.PROJECT, Tier.USER, Tier.PLUGIN, Tier.BUNDLED, Tier.MCP),
    fields=frozenset({"name", "description", "argument-hint", "allowed-tools", *BOOLEAN_FIELDS}),
    instead={
        "when_to_use": "Say it in the description.",
        "paths": "For text that waits for a file, use a .instructions.md file with applyTo.",
    },
)

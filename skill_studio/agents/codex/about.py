"""What Codex is called, and which fields it reads."""

from skill_studio.core.skill import Tier
from skill_studio.engine.ruleset import About

ABOUT = About(
    name="codex",
    title="Codex",
    basis="recorded from 0.177.3",
    markers=("$CODEX_HOME", "~/.codex", ".codex"),
    ranks=(Tier.BUNDLED, Tier.MANAGED, Tier.PROJECT, Tier.USER, Tier.PLUGIN, Tier.MCP),
    fields=frozenset({"name", "description", "metadata"}),
    instead={
        "disable-model-invocation": (
            "Set policy.allow_implicit_invocation to false in the skill's agents/openai.yaml."
        ),
        "arguments": "Say in words what to take from the message that names the skill.",
        "when_to_use": "Say it in the description, and choose a name that says it too.",
        "paths": "Keep the skill in that folder's .agents/skills, and start Codex there.",
    },
)

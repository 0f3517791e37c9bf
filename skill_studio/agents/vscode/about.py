"""What all parts of the VS Code rules go by."""

from skill_studio.engine.ruleset import About

SWITCHES = ("disable-model-invocation", "user-invocable")
FIELDS = ("name", "description", "argument-hint", *SWITCHES)
LONGEST_TEXT = 1_024

ABOUT = About(
    name="vscode",
    title="VS Code",
    basis="only read, in the source of 1.148",
    markers=("~/.vscode", ".vscode", ".github/skills"),
    fields=frozenset(FIELDS),
    instead={
        "arguments": "Say in words what to take from the text after the skill's name.",
        "paths": "For text that waits for a file, use a .instructions.md file with applyTo.",
    },
)

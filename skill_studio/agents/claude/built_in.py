"""The names that Claude Code's own commands hold.

They were found by trying likely names, so a few may be missing.
"""

_COMMANDS = """
    add-dir agents autocompact background branch btw bug cd clear color compact config context
    copy diff doctor effort exit export fast feedback focus fork goal heapdump help hooks ide
    init insights keybindings list-agents login logout mcp memory mobile model output-style
    passes permissions plan plugin powerup radio recap release-notes reload-plugins
    reload-skills rename resume rewind sandbox scroll-speed security-review setup-bedrock
    setup-vertex skills status statusline stickers subtask tasks team-onboarding terminal-setup
    theme tui usage workflows
    """
_ALIASES = """
    allowed-tools android bashes bg checkpoint checkup continue cost ios marketplace name new
    plugins quit reset settings share stats undo
    """

BUILT_IN_COMMANDS = frozenset(_COMMANDS.split())
BUILT_IN_NAMES = BUILT_IN_COMMANDS.union(_ALIASES.split())
WITH_A_PROVIDER = ("ship",)
"""Commands that can be typed on Bedrock, Vertex and Foundry, and hold no name against a skill."""
KEPT_FROM_PROJECTS = ("claude-api", "workflow-authoring")
"""Bundled names that only the user's and the managed tier may take."""
BUNDLED_ALIASES = {"code-review": "review", "loop": "proactive"}

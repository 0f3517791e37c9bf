"""The names that Claude Code has built in: commands, tools, hook events, sub-agents and models.

The commands were found by trying likely names, so a few may be missing.
"""

from skill_studio.core.fields import Vocabulary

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
ACCOUNT_PREFIX = "anthropic-skills"
"""What the names of an account's skills start with, before a colon."""
BUNDLED_ALIASES = {"code-review": "review", "loop": "proactive"}

# As 2.1.358 announces them with no account and no terminal.
_ANNOUNCED_TOOLS = """
    Task Bash CronCreate CronDelete CronList Edit EnterWorktree ExitWorktree ListAgents Monitor
    NotebookEdit Read ReportFindings ScheduleWakeup SendMessage Skill TaskStop ToolSearch WebFetch
    WebSearch Workflow Write
"""
# Those of other starts, and of older releases, which a skill may still have to serve.
_OTHER_TOOLS = """
    Agent Artifact AskUserQuestion BashOutput EnterPlanMode ExitPlanMode Glob Grep KillBash
    KillShell ListMcpResourcesTool LS LSP MCPSearch MultiEdit NotebookRead PowerShell
    PushNotification ReadMcpResourceTool RemoteTrigger SendUserFile SlashCommand TaskCreate TaskGet
    TaskList TaskOutput TaskUpdate TeamCreate TeamDelete TodoRead TodoWrite
"""
# `plugin validate` accepts each of these.
_HOOK_EVENTS = """
    ConfigChange CwdChanged DirectoryAdded Elicitation ElicitationResult FileChanged
    InstructionsLoaded MessageDisplay Notification PermissionDenied PermissionRequest PostCompact
    PostModelSwitch PostToolBatch PostToolUse PostToolUseFailure PreCompact PreModelSwitch
    PreToolUse SessionEnd SessionStart Setup Stop StopFailure SubagentStart SubagentStop
    TaskCompleted TaskCreated TeammateIdle UserPromptExpansion UserPromptSubmit WorktreeCreate
    WorktreeRemove
"""
VOCABULARY = Vocabulary(
    tools=frozenset(_ANNOUNCED_TOOLS.split() + _OTHER_TOOLS.split()),
    hook_events=frozenset(_HOOK_EVENTS.split()),
    sub_agents=frozenset(
        {"general-purpose", "claude", "Explore", "Plan", "statusline-setup", "claude-code-guide"}
    ),
    models=frozenset(
        {"inherit", "default", "opus", "opusplan", "sonnet", "haiku", "fable", "best"}
    ),
)

"""The tools, hook events, sub-agents and model aliases of Claude Code."""

from skill_studio.core.vocabulary import Vocabulary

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
    models=frozenset({"inherit", "default", "opus", "opusplan", "sonnet", "haiku"}),
)

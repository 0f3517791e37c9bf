"""Claude Code."""

from skill_studio.agents.claude.frontmatter import PARSER
from skill_studio.agents.claude.lister import ClaudeLister
from skill_studio.agents.claude.logged import RECORDED_RELEASE
from skill_studio.agents.claude.places import logs_folder
from skill_studio.agents.claude.plugins import expected, market
from skill_studio.agents.claude.plugins.validation import misfits
from skill_studio.agents.claude.projects import known_projects, log_index
from skill_studio.agents.claude.publishing import PUBLISHING
from skill_studio.agents.claude.runner import ClaudeRunner
from skill_studio.agents.claude.scanner import ClaudeScanner
from skill_studio.agents.claude.switches import switches_for
from skill_studio.agents.claude.vocabulary import VOCABULARY
from skill_studio.core.fields import FIELDS
from skill_studio.core.skill import Tier
from skill_studio.engine.ruleset import About, Client, Conventions, Market, RuleSet

ABOUT = About(
    name="claude",
    title="Claude Code",
    basis=f"recorded from {RECORDED_RELEASE}",
    ranks=(
        Tier.MANAGED,
        Tier.USER,
        Tier.PROJECT,
        Tier.PLUGIN,
        Tier.BUNDLED,
        Tier.MCP,
    ),
    twin="classic",
    fields=frozenset(FIELDS),
    vocabulary=VOCABULARY,
    markers=("$CLAUDE_CONFIG_DIR", "~/.claude", ".claude"),
)
_LISTER = ClaudeLister(ABOUT)
RULES = RuleSet(
    ABOUT,
    PARSER,
    ClaudeScanner(ABOUT, PARSER),
    _LISTER,
    ClaudeRunner(ABOUT),
    switches_for(_LISTER.model),
    logs_folder,
    log_index,
    manifest_misfits=misfits,
    client=Client("claude", "@anthropic-ai/claude-code", f"{__name__}.client"),
    market=Market(
        market.parts, market.offered, market.install_command, market.offerings, expected.lacking
    ),
    projects=known_projects,
    publishing=PUBLISHING,
    conventions=Conventions(
        variable_prefix="CLAUDE_",
        skill_dir="CLAUDE_SKILL_DIR",
        plugin_root="CLAUDE_PLUGIN_ROOT",
        plugin_data="CLAUDE_PLUGIN_DATA",
        project_dir="CLAUDE_PROJECT_DIR",
        plugin_files=(".claude-plugin/plugin.json", "hooks/hooks.json", ".mcp.json"),
        hooks_file="hooks/hooks.json",
        servers_file=".mcp.json",
        plugin_parts=("agents", "hooks", "scripts", "bin", ".mcp.json"),
    ),
)

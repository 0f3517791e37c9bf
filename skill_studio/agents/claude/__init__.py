"""Claude Code."""

from dataclasses import replace

from skill_studio.agents.about import CLAUDE
from skill_studio.agents.claude import on_demand
from skill_studio.agents.claude.built_in import BUILT_IN_NAMES, BUNDLED_ALIASES, VOCABULARY
from skill_studio.agents.claude.bundled import BUNDLED
from skill_studio.agents.claude.frontmatter import PARSER
from skill_studio.agents.claude.lister import ClaudeLister
from skill_studio.agents.claude.places import config_dir
from skill_studio.agents.claude.scanner import ClaudeScanner
from skill_studio.engine.ruleset import Client, Conventions, RuleSet, on_first_use

_COMMANDS = BUILT_IN_NAMES.union(BUNDLED, BUNDLED_ALIASES.values())


class ClaudeRules(RuleSet):
    about = replace(CLAUDE, vocabulary=VOCABULARY._replace(commands=_COMMANDS))
    parser = PARSER
    scanner = ClaudeScanner(about, parser)
    lister = ClaudeLister(about)
    client = Client("claude", "@anthropic-ai/claude-code", f"{__name__}.client")
    conventions = Conventions(
        variable_prefix="CLAUDE_",
        skill_dir="CLAUDE_SKILL_DIR",
        plugin_root="CLAUDE_PLUGIN_ROOT",
        plugin_data="CLAUDE_PLUGIN_DATA",
        project_dir="CLAUDE_PROJECT_DIR",
        plugin_files=(".claude-plugin/plugin.json", "hooks/hooks.json", ".mcp.json"),
        hooks_file="hooks/hooks.json",
        servers_file=".mcp.json",
        plugin_parts=("agents", "hooks", "scripts", "bin", ".mcp.json"),
    )
    runner = on_first_use(lambda rules: on_demand.runner.ClaudeRunner(rules.about))
    switches = on_first_use(lambda rules: on_demand.switches.switches_for(rules.lister.model))
    log_index = staticmethod(lambda world: on_demand.logs.ClaudeLogIndex(world))
    projects = staticmethod(lambda world: on_demand.logs.known_projects(world))
    user_instructions = staticmethod(lambda world: [config_dir(world) / CLAUDE.instructions_file])
    validation = on_first_use(lambda _: on_demand.validation.VALIDATION)
    market = on_first_use(lambda _: on_demand.market.MARKET)
    publishing = on_first_use(lambda _: on_demand.publishing.PUBLISHING)


RULES = ClaudeRules()

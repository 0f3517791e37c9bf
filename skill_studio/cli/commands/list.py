from collections import Counter

from skill_studio.cli.command import Shown, command, flag
from skill_studio.cli.context import CommandContext
from skill_studio.core.skill import State, Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.sub_agents import chosen_agent
from skill_studio.present.records import list_record
from skill_studio.present.states import (
    plugin_word,
    release_note,
    rules_note,
    skill_label,
    tiers_by_interest,
)

EXAMPLES = """\
skill-studio list
skill-studio list --nested --json
skill-studio list --agent classic --project ~/shop"""


@command("list", EXAMPLES, shows=Shown.LISTING)
@flag("--nested", "also walk the repository for nested skill folders")
def run(context: CommandContext) -> int:
    catalog = context.catalog(nested=context.options.nested, warns=True)
    context.warn_of_partial_walk(catalog)
    if context.options.json:
        context.out.json(list_record(catalog))
    else:
        _print(context, catalog)
    return 0


def _print(context: CommandContext, catalog: Catalog) -> None:
    # Imported here, because scripts that ask for JSON have no need of it.
    from skill_studio.engine.conversation import start_of

    for tier in tiers_by_interest(skill.tier for skill in catalog.skills):
        _print_tier(context, catalog, tier)
    _print_plugins(context, catalog)
    context.out.line(_totals(catalog))
    if agent := chosen_agent(catalog.survey):
        start = start_of(agent, catalog)
        context.out.line((f"Sub-agent {agent.name}", "bold"), f"  {start.summary}")
        for event in start.events:
            context.out.line("  ", event)
    context.out.line((rules_note(catalog), "muted"))
    if note := release_note(catalog):
        context.out.message(note)


def _print_plugins(context: CommandContext, catalog: Catalog) -> None:
    plugins = sorted(catalog.survey.plugins, key=lambda plugin: plugin.id)
    if not plugins:
        return
    context.out.heading("Plugins", f"{len(plugins):,}")
    rows = []
    for plugin in plugins:
        state = (plugin_word(plugin), "muted" if plugin.reason else "ok")
        rows.append((plugin.id, state, (plugin.version, "muted")))
    context.out.table(rows, indent="  ")
    context.out.line()


def _totals(catalog: Catalog) -> str:
    counts = Counter(skill.state for skill in catalog.skills)
    totals = [f"{counts[state]:,} {state}" for state in State if counts[state]]
    return ", ".join(totals) or "No skills."


def _print_tier(context: CommandContext, catalog: Catalog, tier: Tier) -> None:
    skills = [skill for skill in catalog.skills if skill.tier is tier]
    context.out.heading(tier.label, f"{len(skills):,}")
    rows = []
    for skill in skills:
        about = skill.reason.text if skill.reason else skill.description
        rows.append((skill.name, skill_label(skill), (about, "muted")))
    context.out.table(rows, indent="  ")
    if not skills:
        context.out.line((f"  {catalog.where_it_looked(tier)}", "muted"))
    context.out.line()

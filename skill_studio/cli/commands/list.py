from argparse import ArgumentParser
from collections import Counter

from skill_studio.cli.call import Call
from skill_studio.cli.output import Styled, skill_label
from skill_studio.cli.records import plugin_records, skill_record
from skill_studio.core.skill import State, Tier
from skill_studio.diagnosis.costs import costs
from skill_studio.diagnosis.plugin_facts import plugin_word
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.sub_agents import chosen_agent

EXAMPLES = """\
skill-studio list
skill-studio list --nested --json
skill-studio list --agent classic --project ~/shop"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--nested", action="store_true", help="also walk the repository for nested skill folders"
    )


def run(call: Call) -> int:
    catalog = call.catalog(nested=call.options.nested)
    call.warn_of_problems(catalog)
    if not catalog.survey.extras.walk.is_complete:
        call.out.message(
            "warning: the repository is too large to walk whole, "
            "so deep skill folders may be missing"
        )
    if call.options.json:
        skills = [skill_record(skill) for skill in catalog.skills]
        plugins = plugin_records(costs(catalog)) if catalog.survey.plugins else []
        call.out.json({"skills": skills, "plugins": plugins})
    else:
        _print(call, catalog)
    return 0


def _print(call: Call, catalog: Catalog) -> None:
    # Imported here, because scripts that ask for JSON need neither.
    from skill_studio.engine.conversation import start_of
    from skill_studio.evidence.recent import release_note

    for tier in Tier:
        _print_tier(call, catalog, tier)
    _print_plugins(call, catalog)
    call.out.line(_totals(catalog))
    if agent := chosen_agent(catalog.survey):
        start = start_of(agent, catalog)
        call.out.line(Styled(f"Sub-agent {agent.name}", "bold"), f"  {start.summary}")
        for event in start.events:
            call.out.line("  ", event)
    call.out.line(Styled(f"Rules of {catalog.rules.title}, {catalog.rules.about.basis}", "dim"))
    if note := release_note(catalog):
        call.out.message(note)


def _print_plugins(call: Call, catalog: Catalog) -> None:
    plugins = sorted(catalog.survey.plugins, key=lambda plugin: plugin.id)
    if not plugins:
        return
    call.out.line(Styled("Plugins", "bold"), Styled(f"  {len(plugins):,}", "dim"))
    rows = []
    for plugin in plugins:
        state = Styled(plugin_word(plugin), "dim" if plugin.reason else "green")
        rows.append((plugin.id, state, Styled(plugin.version, "dim")))
    call.out.table(rows, indent="  ")
    call.out.line()


def _totals(catalog: Catalog) -> str:
    counts = Counter(skill.state for skill in catalog.skills)
    totals = [f"{counts[state]:,} {state}" for state in State if counts[state]]
    return ", ".join(totals) or "No skills."


def _print_tier(call: Call, catalog: Catalog, tier: Tier) -> None:
    skills = [skill for skill in catalog.skills if skill.tier is tier]
    call.out.line(Styled(tier.label, "bold"), Styled(f"  {len(skills):,}", "dim"))
    rows = []
    for skill in skills:
        about = skill.reason.text if skill.reason else skill.description
        rows.append((skill.name, skill_label(skill), Styled(about, "dim")))
    call.out.table(rows, indent="  ")
    if not skills:
        call.out.line(Styled(f"  {catalog.where_it_looked(tier)}", "dim"))
    call.out.line()

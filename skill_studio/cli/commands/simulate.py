from argparse import ArgumentParser

from skill_studio.cli.context import CommandContext
from skill_studio.core.steps import STEP_FORMS
from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.conversation import Conversation, start_of
from skill_studio.engine.ruleset import Outcome
from skill_studio.engine.sub_agents import chosen_agent
from skill_studio.engine.turns import Delegated, Invoked, Restarted, Touched, Turn

EXAMPLES = """\
skill-studio simulate 'read src/cart.ts' '/ts-checker'
skill-studio simulate 'mention src/cart.ts' resume 'call ts-checker'
skill-studio simulate 'agent Explore'
skill-studio simulate 'call gen-api POST users' --json"""

_STYLES = {Outcome.RAN: "ok", Outcome.ASKS: "warn"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "steps", metavar="STEP", nargs="*", default=[], help=f"one quoted string each: {STEP_FORMS}"
    )


def run(context: CommandContext) -> int:
    catalog = context.catalog()
    turns = Conversation(catalog).through(context.options.steps).turns
    agent = chosen_agent(catalog.survey)
    start = start_of(agent, catalog, f"Start of {agent.name}") if agent else None
    context.warn_of_problems(catalog)
    if context.options.json:
        opening = _record(start) if start else {"listing": catalog.listing.lines}
        context.out.json({**opening, "steps": [_record(turn) for turn in turns]})
        return 0
    if start:
        _print_turn(context, start)
    else:
        _print_start(context, catalog)
    for turn in turns:
        context.out.line()
        _print_turn(context, turn)
    return 0


def _record(turn: Turn) -> dict[str, object]:
    record: dict[str, object] = {"listing": turn.listing.lines}
    if isinstance(turn, Touched):
        woken = [{"name": skill.name, "pattern": pattern} for skill, pattern in turn.woken]
        return record | {"discovered": turn.discovered, "woken": woken}
    if isinstance(turn, Restarted):
        return record | {"asleep": [skill.name for skill in turn.asleep]}
    reason = turn.reason.text if turn.reason else None
    record |= {"outcome": turn.outcome, "content": turn.content, "reason": reason}
    if isinstance(turn, Invoked):
        return record | {"fork": turn.fork}
    return record | {
        "preloaded": [each.name for each in turn.preloads if not each.dropped],
        "dropped": [each.name for each in turn.preloads if each.dropped],
    }


def _print_start(context: CommandContext, catalog: Catalog) -> None:
    count = plural(len(catalog.listing.entries), "skill")
    context.out.line(("Start", "bold"), f"  {count} listed")
    context.out.table([((line, "muted"),) for line in catalog.listing.lines], indent="  ")


def _print_turn(context: CommandContext, turn: Turn) -> None:
    content = ""
    if isinstance(turn, Invoked | Delegated):
        summary = (turn.summary, _STYLES.get(turn.outcome, "bad"))
        context.out.line((turn.step, "bold"), "  ", summary)
        content = turn.content
    else:
        context.out.heading(turn.step)
    for event in turn.events:
        context.out.line("  ", event)
    if isinstance(turn, Touched | Invoked):
        for line in turn.listing.lines:
            context.out.text("  ", (line, "ok"))
    else:
        context.out.table([((line, "muted"),) for line in turn.listing.lines], indent="  ")
    for line in content.splitlines():
        context.out.file_line(("  │ ", "muted"), line)

from skill_studio.cli.command import Shown, argument, command
from skill_studio.cli.context import CommandContext
from skill_studio.core.steps import STEP_FORMS
from skill_studio.engine.conversation import Conversation, start_of
from skill_studio.engine.sub_agents import chosen_agent
from skill_studio.engine.turns import Delegated, Invoked, Touched, Turn
from skill_studio.present.simulation import conversation_record, start_line, turn_lines

EXAMPLES = """\
skill-studio simulate 'read src/cart.ts' '/ts-checker'
skill-studio simulate 'mention src/cart.ts' resume 'call ts-checker'
skill-studio simulate 'agent Explore'
skill-studio simulate 'call gen-api POST users' --json"""


@command("simulate", EXAMPLES, shows=Shown.CALLS)
@argument("steps", "STEP", f"one quoted string each: {STEP_FORMS}", nargs="*", default=[])
def run(context: CommandContext) -> int:
    catalog = context.catalog()
    turns = Conversation(catalog).through(context.options.steps).turns
    agent = chosen_agent(catalog.survey)
    start = start_of(agent, catalog, f"Start of {agent.name}") if agent else None
    context.warn_of(catalog.survey.problems)
    if context.options.json:
        context.out.json(conversation_record(catalog, start, turns))
        return 0
    if start:
        _print_turn(context, start)
    else:
        context.out.lines([start_line(catalog)])
        context.out.table([((line, "muted"),) for line in catalog.listing.lines], indent="  ")
    for turn in turns:
        context.out.line()
        _print_turn(context, turn)
    return 0


def _print_turn(context: CommandContext, turn: Turn) -> None:
    context.out.lines(turn_lines(turn))
    if isinstance(turn, Touched | Invoked):
        for line in turn.listing.lines:
            context.out.text("  ", (line, "ok"))
    else:
        context.out.table([((line, "muted"),) for line in turn.listing.lines], indent="  ")
    if isinstance(turn, Invoked | Delegated):
        for line in turn.content.splitlines():
            context.out.file_line(("  │ ", "muted"), line)

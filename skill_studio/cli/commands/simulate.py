from argparse import ArgumentParser

from skill_studio.cli.call import Call
from skill_studio.cli.output import Styled
from skill_studio.core.steps import STEP_FORMS
from skill_studio.core.text import plural
from skill_studio.engine.conversation import Conversation, Invoked, Touched
from skill_studio.engine.ruleset import Outcome

EXAMPLES = """\
skill-studio simulate 'read src/cart.ts' '/ts-checker'
skill-studio simulate 'call gen-api POST users' --json"""

_STYLES = {Outcome.RAN: "green", Outcome.ASKS: "yellow"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "steps", metavar="STEP", nargs="*", default=[], help=f"one quoted string each: {STEP_FORMS}"
    )


def run(call: Call) -> int:
    catalog = call.catalog()
    turns = Conversation(catalog).through(call.options.steps).turns
    call.warn_of_problems(catalog)
    if call.options.json:
        call.out.json(
            {"listing": catalog.listing.lines, "steps": [_record(turn) for turn in turns]}
        )
        return 0
    call.out.line(
        Styled("Start", "bold"), f"  {plural(len(catalog.listing.entries), 'skill')} listed"
    )
    call.out.table([(Styled(line, "dim"),) for line in catalog.listing.lines], indent="  ")
    for turn in turns:
        call.out.line()
        if isinstance(turn, Touched):
            _print_touch(call, turn)
        else:
            _print_invocation(call, turn)
    return 0


def _record(turn: Touched | Invoked) -> dict[str, object]:
    if isinstance(turn, Touched):
        woken = [{"name": skill.name, "pattern": pattern} for skill, pattern in turn.woken]
        return {"listing": turn.listing.lines, "discovered": turn.discovered, "woken": woken}
    reason = turn.reason.text if turn.reason else None
    return {"outcome": turn.outcome, "fork": turn.fork, "content": turn.content, "reason": reason}


def _print_touch(call: Call, turn: Touched) -> None:
    call.out.heading(turn.step)
    for event in turn.events:
        call.out.line("  ", event)
    for line in turn.listing.lines:
        call.out.line("  ", Styled(line, "green"))


def _print_invocation(call: Call, turn: Invoked) -> None:
    call.out.line(
        Styled(turn.step, "bold"), "  ", Styled(turn.summary, _STYLES.get(turn.outcome, "red"))
    )
    if turn.reason:
        call.out.line("  ", turn.reason.text)
    for line in turn.content.splitlines():
        call.out.line(Styled("  │ ", "dim"), line)

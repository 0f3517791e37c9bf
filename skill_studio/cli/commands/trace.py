from skill_studio.cli.command import Shown, argument, command
from skill_studio.cli.context import CommandContext
from skill_studio.cli.names import expanded
from skill_studio.engine.trace import called_by, trace
from skill_studio.present.lines import Run
from skill_studio.present.simulation import trace_record

EXAMPLES = """\
skill-studio trace deploy
skill-studio trace propose review --agent vscode
skill-studio trace propose --agent vscode --json      the Messages API bodies"""

_STYLES = {"client": "accent", "model": "secondary", "local": "ok"}


@command("trace", EXAMPLES, shows=Shown.CALLS)
@argument("names", "NAME", "the skills that the model loads, in order", nargs="+")
def run(context: CommandContext) -> int:
    catalog = context.catalog_with(*context.options.names)
    names = expanded(context, catalog, context.options.names, lambda skill: skill.state.is_listed)
    traced = trace(catalog, [called_by(catalog, name) for name in names])
    context.warn_of(catalog.survey.problems)
    if context.options.json:
        context.out.json(trace_record(traced))
        return 0
    rows: list[list[Run]] = [[(title, "bold") for title in ("Trip", "Who", "Tokens", "Step")]]
    for step in traced.steps:
        trip = str(step.trip) if step.who == "client" else ""
        rows.append([trip, (step.who, _STYLES[step.who]), f"~{step.tokens:,}", step.summary])
    context.out.table(rows, cut=False)
    context.out.line()
    context.out.line(traced.verdict)
    for note in (*traced.notes, "Add --json for every request and response."):
        context.out.line((note, "muted"))
    return 0

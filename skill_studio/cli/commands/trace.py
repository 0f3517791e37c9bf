from argparse import ArgumentParser

from skill_studio.cli.call import Call
from skill_studio.cli.names import expanded
from skill_studio.cli.output import Part, Styled
from skill_studio.engine.trace import Trace, called_by, trace

EXAMPLES = """\
skill-studio trace deploy
skill-studio trace propose review --agent vscode
skill-studio trace propose --agent vscode --json      the Messages API bodies"""

_STYLES = {"client": "cyan", "model": "magenta", "local": "green"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "names", metavar="NAME", nargs="+", help="the skills that the model loads, in order"
    )


def run(call: Call) -> int:
    catalog = call.catalog_with(*call.options.names)
    names = expanded(call, catalog, call.options.names, lambda skill: skill.state.is_listed)
    traced = trace(catalog, [called_by(catalog, name) for name in names])
    call.warn_of_problems(catalog)
    if call.options.json:
        call.out.json(_record(traced))
    else:
        _print(call, traced)
    return 0


def _record(traced: Trace) -> dict[str, object]:
    steps = [
        {"trip": step.trip, "who": step.who, "summary": step.summary, "tokens": step.tokens}
        for step in traced.steps
    ]
    tokens = {
        "sent": traced.sent,
        "last": traced.last,
        "up_front": traced.up_front,
        "saved": traced.saved,
    }
    exchanges = [exchange._asdict() for exchange in traced.exchanges]
    return {"exchanges": exchanges, "steps": steps, "tokens": tokens, "notes": traced.notes}


def _print(call: Call, traced: Trace) -> None:
    rows: list[list[Part]] = [
        [Styled(title, "bold") for title in ("Trip", "Who", "Tokens", "Step")]
    ]
    for step in traced.steps:
        trip = str(step.trip) if step.who == "client" else ""
        rows.append([trip, Styled(step.who, _STYLES[step.who]), f"~{step.tokens:,}", step.summary])
    call.out.table(rows, cut=False)
    call.out.line()
    call.out.line(traced.verdict)
    for note in (*traced.notes, "Add --json for every request and response."):
        call.out.line(Styled(note, "dim"))

from argparse import ArgumentParser

from skill_studio.cli.call import Call
from skill_studio.cli.output import Styled
from skill_studio.engine.trace import called_by, trace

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
    traced = trace(catalog, [called_by(catalog, name) for name in call.options.names])
    call.warn_of_problems(catalog)
    if call.options.json:
        steps = [
            {"trip": trip, "who": who, "summary": text, "tokens": cost}
            for trip, who, text, cost, _ in traced.steps
        ]
        tokens = {
            "sent": traced.sent,
            "last": traced.last,
            "up_front": traced.up_front,
            "saved": traced.saved,
        }
        exchanges = [exchange._asdict() for exchange in traced.exchanges]
        call.out.json(
            {"exchanges": exchanges, "steps": steps, "tokens": tokens, "notes": traced.notes}
        )
        return 0
    rows = [
        (
            str(step.trip) * (step.who == "client"),
            Styled(step.who, _STYLES[step.who]),
            f"~{step.tokens:,}",
            step.summary,
        )
        for step in traced.steps
    ]
    call.out.table(
        [[Styled(title, "bold") for title in ("Trip", "Who", "Tokens", "Step")], *rows], cut=False
    )
    call.out.line()
    call.out.line(traced.verdict)
    for note in (*traced.notes, "Add --json for every request and response."):
        call.out.line(Styled(note, "dim"))
    return 0

from argparse import ArgumentParser

from skill_studio.cli.call import Call
from skill_studio.cli.output import Styled, state_label
from skill_studio.cli.records import skill_record
from skill_studio.core.errors import UsageError
from skill_studio.triggers.lexical import Match, Ranking, match

EXAMPLES = """\
skill-studio match 'write the release notes for 2.4'
skill-studio match 帮我写这周的周报
skill-studio match --model claude-sonnet-4-6 --json 'add an endpoint for orders'"""
_BAR_CELLS = 10


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("prompt", nargs="+", metavar="PROMPT", help="what you would ask the agent")


def run(call: Call) -> int:
    if not (prompt := " ".join(call.options.prompt).strip()):
        raise UsageError("The prompt is empty.")
    catalog = call.catalog(nested=True)
    call.warn_of_problems(catalog)
    ranking = match(catalog, prompt)
    if call.options.json:
        lists = {
            "matches": [*map(_record, ranking.matches)],
            "blocked": [*map(_record, ranking.blocked)],
        }
        call.out.json(
            {
                **lists,
                "close_call": ranking.is_close_call,
                "verdict": ranking.verdict,
                "note": ranking.estimate,
            }
        )
    else:
        _print(call, ranking)
    return 0


def _record(each: Match) -> dict[str, object]:
    return {
        **skill_record(each.skill),
        "score": round(each.score, 3),
        "words": each.words,
        "weak": each.is_weak,
    }


def _print(call: Call, ranking: Ranking) -> None:
    call.out.line(Styled(ranking.verdict, "bold yellow" if ranking.is_close_call else "bold"))
    rows = [
        (
            each.skill.name,
            f"{each.score:5.1f}",
            Styled(
                "█" * max(round(_BAR_CELLS * each.score / ranking.matches[0].score), 1),
                "dim" if each.is_weak else "green",
            ),
            ", ".join(each.words) + (f"  ({each.note})" if each.note else ""),
        )
        for each in ranking.matches
    ]
    call.out.table(rows, indent="  ")
    if ranking.blocked:
        call.out.line()
        call.out.heading("Relevant, but blocked")
    for each in ranking.blocked:
        call.out.table(
            [(each.skill.name, state_label(each.skill.state), ", ".join(each.words))], indent="  "
        )
        call.out.table([(Styled(each.note, "dim"),)], indent="    ", cut=False)
    call.out.line()
    call.out.line(Styled(ranking.estimate, "dim"))

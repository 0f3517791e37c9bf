from argparse import ArgumentParser

from skill_studio.cli.call import Call
from skill_studio.cli.live_flags import add_live_flags, is_live
from skill_studio.cli.output import Part, Styled, state_label
from skill_studio.cli.records import reported_skill_record
from skill_studio.core.errors import UsageError
from skill_studio.core.text import one_line
from skill_studio.engine.catalog import Catalog
from skill_studio.triggers.lexical.ranking import Match, Ranking, match

EXAMPLES = """\
skill-studio match 'write the release notes for 2.4'
skill-studio match 帮我写这周的周报
skill-studio match --model claude-sonnet-4-6 --json 'add an endpoint for orders'
skill-studio match --live 'add an endpoint for orders'"""
_BAR_CELLS = 10


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("prompt", nargs="+", metavar="PROMPT", help="what you would ask the agent")
    add_live_flags(parser)


def run(call: Call) -> int:
    prompt = " ".join(call.options.prompt).strip()
    if not prompt:
        raise UsageError("The prompt is empty.")
    asks_model = is_live(call.options)
    catalog = call.catalog(nested=True)
    call.warn_of_problems(catalog)
    ranking = match(catalog, prompt)
    if asks_model:
        return _run_live(call, catalog, prompt, ranking)
    if call.options.json:
        call.out.json(_ranking_record(ranking))
    else:
        _print(call, ranking)
    return 0


def _run_live(call: Call, catalog: Catalog, prompt: str, ranking: Ranking) -> int:
    from skill_studio.cli.live import ask_model

    asked = ask_model(call, catalog, [prompt])
    tally = asked.tally(prompt)
    if call.options.json:
        choice = {"outcome": tally.outcome, "chosen": tally.chosen or None}
        call.out.json({**_ranking_record(ranking), **choice, "live": asked.record()})
    else:
        call.out.heading(one_line(tally.summary))
        asked.print_ending()
        call.out.line()
        call.out.heading("The offline estimate")
        _print(call, ranking)
    return int(bool(tally.errors))


def _ranking_record(ranking: Ranking) -> dict[str, object]:
    return {
        "matches": [_record(each) for each in ranking.matches],
        "blocked": [_record(each) for each in ranking.blocked],
        "close_call": ranking.is_close_call,
        "verdict": ranking.verdict,
        "note": ranking.estimate,
    }


def _record(each: Match) -> dict[str, object]:
    return {
        **reported_skill_record(each.skill),
        "score": round(each.score, 3),
        "words": each.words,
        "weak": each.is_weak,
    }


def _print(call: Call, ranking: Ranking) -> None:
    style = "bold yellow" if ranking.is_close_call else "bold"
    call.out.line(Styled(ranking.verdict, style))
    call.out.table([_row(each, ranking.matches[0]) for each in ranking.matches], indent="  ")
    if ranking.blocked:
        call.out.line()
        call.out.heading("Relevant, but blocked")
    for each in ranking.blocked:
        row = (each.skill.name, state_label(each.skill.state), ", ".join(each.words))
        call.out.table([row], indent="  ")
        call.out.table([(Styled(each.note, "dim"),)], indent="    ", cut=False)
    call.out.line()
    call.out.line(Styled(ranking.estimate, "dim"))


def _row(found: Match, best: Match) -> list[Part]:
    length = max(round(_BAR_CELLS * found.score / best.score), 1)
    bar = Styled("█" * length, "dim" if found.is_weak else "green")
    words = ", ".join(found.words)
    if found.note:
        words += f"  ({found.note})"
    return [found.skill.name, f"{found.score:5.1f}", bar, words]

from skill_studio.cli.command import Shown, argument, command
from skill_studio.cli.context import CommandContext
from skill_studio.cli.live import LIVE_FLAGS, is_live, run_live
from skill_studio.core.errors import UsageError
from skill_studio.engine.catalog import Catalog
from skill_studio.present.lines import Run
from skill_studio.present.states import state_label
from skill_studio.present.triggers import ranking_caveat_lines, ranking_record
from skill_studio.services.triggers import Matcher
from skill_studio.triggers.lexical.ranking import Match, Ranking

EXAMPLES = """\
skill-studio match 'write the release notes for 2.4'
skill-studio match 帮我写这周的周报
skill-studio match --model claude-sonnet-4-6 --json 'add an endpoint for orders'
skill-studio match --live 'add an endpoint for orders'"""
_BAR_CELLS = 10


@command("match", EXAMPLES, shows=Shown.LISTING)
@argument("prompt", "REQUEST", "what you would ask the agent", nargs="+")
@LIVE_FLAGS
def run(context: CommandContext) -> int:
    prompt = " ".join(context.options.prompt).strip()
    if not prompt:
        raise UsageError("The request is empty.")
    asks_model = is_live(context.options)
    catalog = context.catalog(nested=True, warns=True)
    ranking = Matcher().ranking(catalog, prompt)
    if asks_model:
        return _run_live(context, catalog, prompt, ranking)
    if context.options.json:
        context.out.json(ranking_record(ranking))
    else:
        _print(context, ranking)
    return 0


def _run_live(context: CommandContext, catalog: Catalog, prompt: str, ranking: Ranking) -> int:
    from skill_studio.present.live import choice_lines, choice_record

    result = run_live(context, catalog, [prompt])
    if context.options.json:
        context.out.json(ranking_record(ranking) | choice_record(result, prompt))
    else:
        context.out.lines(choice_lines(result, prompt))
        context.out.section("The offline estimate")
        _print(context, ranking)
    return int(bool(result.tally(prompt).errors))


def _print(context: CommandContext, ranking: Ranking) -> None:
    style = "bold warn" if ranking.is_close_call else "bold"
    context.out.line((ranking.verdict, style))
    context.out.table([_row(each, ranking.matches[0]) for each in ranking.matches], indent="  ")
    if ranking.blocked:
        context.out.section("Relevant, but blocked")
    for each in ranking.blocked:
        row = (each.skill.name, state_label(each.skill.state), ", ".join(each.words))
        context.out.table([row], indent="  ")
        context.out.table([((each.note, "muted"),)], indent="    ", cut=False)
    context.out.line()
    context.out.lines(ranking_caveat_lines(ranking))


def _row(found: Match, best: Match) -> list[Run]:
    length = max(round(_BAR_CELLS * found.score / best.score), 1)
    bar = ("█" * length, "muted" if found.is_weak else "ok")
    words = ", ".join(found.words)
    if found.note:
        words += f"  ({found.note})"
    return [found.skill.name, f"{found.score:5.1f}", bar, words]

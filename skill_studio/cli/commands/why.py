from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from skill_studio.cli.context import CommandContext
from skill_studio.cli.finding_formats import finding_record
from skill_studio.cli.findings import gathered, print_finding
from skill_studio.cli.live_flags import add_live_flags, is_live
from skill_studio.cli.names import one_name
from skill_studio.core.errors import UsageError
from skill_studio.core.skill import Skill, State
from skill_studio.core.text import one_line
from skill_studio.diagnosis.why.chain import StageStatus
from skill_studio.diagnosis.why.explanation import Explanation, explain, with_deep_search
from skill_studio.diagnosis.why.past import explain_past
from skill_studio.engine.catalog import Catalog
from skill_studio.evidence.history import read_conversation, read_history
from skill_studio.evidence.recent import release_note
from skill_studio.present.records import reported_skill_record
from skill_studio.present.states import skill_label, state_label

EXAMPLES = """\
skill-studio why deploy
skill-studio why ts-checker --file src/cart.ts
skill-studio why release-notes --prompt 'write the changelog for 2.0'
skill-studio why release-notes --prompt 'write the changelog for 2.0' --live
skill-studio why deploy --conversation last"""

_STYLES = {
    StageStatus.PASSED: "ok",
    StageStatus.BLOCKED: "bold bad",
    StageStatus.NOT_CHECKED: "warn",
    StageStatus.NOT_REACHED: "muted",
}
_NEWEST_LOGS = 20


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="a skill's name, folder or path")
    parser.add_argument(
        "--file", default="", metavar="PATH", help="would touching this file wake it?"
    )
    parser.add_argument("--prompt", default="", metavar="TEXT", help="would this prompt reach it?")
    parser.add_argument(
        "--conversation",
        metavar="ID",
        help='answer from the log of a past conversation: the start of its id, or "last"',
    )
    add_live_flags(parser)


def run(context: CommandContext) -> int:
    options = context.options
    asks_model = is_live(options)
    if asks_model and not options.prompt.strip():
        raise UsageError("--live needs a --prompt to put to the model.")
    catalog = with_deep_search(context.catalog(), options.name)
    options.name = one_name(catalog, options.name)
    answer = _answer(catalog, options)
    if asks_model and answer.skill:
        return _run_live(context, catalog, answer, answer.skill)
    if options.json:
        context.out.json(_record(catalog, answer))
    else:
        _print(context, catalog, answer)
    return int(answer.is_blocked)


def _run_live(context: CommandContext, catalog: Catalog, answer: Explanation, skill: Skill) -> int:
    from skill_studio.cli.live import ask_model
    from skill_studio.triggers.live.outcomes import LiveOutcome

    prompt = context.options.prompt.strip()
    asked = ask_model(context, catalog, [prompt] if skill.state.is_listed else [])
    verdict = asked.verdict(skill, prompt)
    if context.options.json:
        live = asked.record() | asked.verdict_record(verdict)
        context.out.json({**_record(catalog, answer), "outcome": verdict.outcome, "live": live})
    else:
        _print(context, catalog, answer)
        context.out.heading(one_line(f"The model: {verdict.label}"))
        context.out.line("  ", one_line(verdict.summary))
        if verdict.outcome is LiveOutcome.LOST:
            asked.print_descriptions(verdict)
        asked.print_ending()
    return int(answer.is_blocked or verdict.outcome is not LiveOutcome.FIRED)


def _answer(catalog: Catalog, options: Namespace) -> Explanation:
    if options.conversation is None:
        history = read_history(catalog, limit=_NEWEST_LOGS)
        return explain(
            catalog, options.name, file=options.file, prompt=options.prompt, history=history
        )
    if options.file or options.prompt:
        raise UsageError("--conversation tells what happened, so it takes no --file or --prompt.")
    return explain_past(catalog, options.name, read_conversation(catalog, options.conversation))


def _record(catalog: Catalog, answer: Explanation) -> dict[str, object]:
    file = answer.file
    prompt = answer.prompt
    return {
        "name": answer.name,
        "state": answer.state,
        "evidence": answer.basis.evidence,
        "how_known": answer.basis.how,
        "release_note": release_note(catalog) or None,
        "causes": [finding_record(catalog, found) for found, _ in answer.causes],
        "verdict": answer.verdict,
        "blocked_by": answer.blocked_by.code if answer.blocked_by else None,
        "chain": [
            {"link": link.label, "status": link.status, "message": link.text}
            for link in answer.chain
        ],
        "copies": [reported_skill_record(skill) for skill in answer.copies],
        "file": file
        and {"path": file.path, "wakes": file.wakes, "pattern": file.pattern, "message": file.text},
        "prompt": prompt and {"place": prompt.place, "message": prompt.text},
        "today": answer.today or None,
        "logs": answer.logs,
        "beyond_files": answer.beyond_files,
    }


def _print(context: CommandContext, catalog: Catalog, answer: Explanation) -> None:
    out = context.out
    if skill := answer.skill:
        name = (one_line(skill.name), "bold")
        label = skill_label(skill) if answer.state is skill.state else state_label(answer.state)
        out.line(name, f"  {skill.tier}  ", label)
    headline, rest = answer.verdict_parts
    out.line((one_line(headline), _verdict_style(answer)))
    if rest:
        out.line(one_line(rest))
    out.line((one_line(answer.basis.how), "muted"))
    if note := release_note(catalog):
        out.line((one_line(note), "warn"))
    if answer.file and not answer.file.wakes:
        out.line(one_line(answer.file.text))
    out.line()
    links = [
        ((f"{each.status.glyph} {each.label}", _STYLES[each.status]), each.text)
        for each in answer.chain
    ]
    out.table(links, indent="  ", cut=False)
    out.line()
    excerpts = {id(found): excerpt for found, excerpt in answer.causes}
    for group in gathered(found for found, _ in answer.causes):
        print_finding(out, catalog, group, excerpts[id(group[0])])
    others = [
        f"{context.world.pretty(each.path or each.tier)} ({each.state})"
        for each in answer.copies[1:]
    ]
    _section(context, "Other copies", others)
    if answer.prompt:
        _section(context, "The prompt", [answer.prompt.text, answer.prompt.ranking.estimate])
    if answer.today:
        _section(context, "Today", [answer.today])
    _section(context, "The agent's logs", answer.logs)
    _section(context, "What files cannot show", answer.beyond_files)


def _verdict_style(answer: Explanation) -> str:
    if answer.state is State.UNKNOWN:
        return "bold warn"
    if answer.is_blocked:
        return "bold bad"
    if answer.basis.lead:
        return "bold warn"
    return "bold ok"


def _section(context: CommandContext, title: str, lines: Sequence[str]) -> None:
    if lines:
        context.out.heading(title)
        context.out.table([(line,) for line in lines], indent="  ", cut=False)
        context.out.line()

from argparse import ArgumentParser

from skill_studio.cli.context import CommandContext
from skill_studio.cli.live_flags import add_live_flags, is_live
from skill_studio.core.errors import UsageError
from skill_studio.core.skill import Skill
from skill_studio.core.text import one_line
from skill_studio.present.lines import Line
from skill_studio.present.why import subject_lines, why_lines, why_record
from skill_studio.services.why import Explainer, WhyAnswer, WhyQuestion

EXAMPLES = """\
skill-studio why deploy
skill-studio why ts-checker --file src/cart.ts
skill-studio why release-notes --prompt 'write the changelog for 2.0'
skill-studio why release-notes --prompt 'write the changelog for 2.0' --live
skill-studio why deploy --conversation last"""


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
    if options.conversation is not None and (options.file or options.prompt):
        raise UsageError("--conversation tells what happened, so it takes no --file or --prompt.")
    question = WhyQuestion(
        context.catalog(), options.name, options.file, options.prompt, options.conversation
    )
    answer = Explainer().answer(question)
    why = answer.explanation
    if asks_model and why.skill:
        return _run_live(context, answer, why.skill)
    context.show(lambda: _lines(answer), lambda: why_record(answer))
    return int(why.is_blocked)


def _lines(answer: WhyAnswer) -> list[Line]:
    return [*subject_lines(answer), *why_lines(answer)]


def _run_live(context: CommandContext, answer: WhyAnswer, skill: Skill) -> int:
    from skill_studio.cli.live import ask_model
    from skill_studio.triggers.live.outcomes import LiveOutcome

    prompt = context.options.prompt.strip()
    asked = ask_model(context, answer.catalog, [prompt] if skill.state.is_listed else [])
    verdict = asked.verdict(skill, prompt)
    if context.options.json:
        live = asked.record() | asked.verdict_record(verdict)
        context.out.json({**why_record(answer), "outcome": verdict.outcome, "live": live})
    else:
        context.out.lines(_lines(answer))
        context.out.line()
        context.out.heading(one_line(f"The model: {verdict.label}"))
        context.out.line("  ", one_line(verdict.summary))
        if verdict.outcome is LiveOutcome.LOST:
            asked.print_descriptions(verdict)
        asked.print_ending()
    return int(answer.explanation.is_blocked or verdict.outcome is not LiveOutcome.FIRED)
